package tarn.updater.check;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a compiled class declares and what it refers to, read as chapter 4 of the JVM specification describes. Classes are
 * named with slashes, and a member by its name and descriptor.
 *
 * @param supertypes its superclass and interfaces
 * @param referencedClasses every class that it names, in method bodies too
 */
record ParsedClassFile(
        List<String> supertypes,
        Set<String> members,
        Set<String> referencedClasses,
        List<MemberReference> memberReferences) {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int INTERFACE_METHOD = 11;
    private static final int METHOD_HANDLE = 15;

    /** A call of a method, or an access to a field. */
    record MemberReference(String owner, String member) {}

    static ParsedClassFile read(InputStream content) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(content));
        in.skipNBytes(8);
        int count = in.readUnsignedShort();
        int[] tags = new int[count];
        int[] first = new int[count];
        int[] second = new int[count];
        String[] texts = new String[count];
        for (int i = 1; i < count; i += tags[i] == LONG || tags[i] == DOUBLE ? 2 : 1) {
            tags[i] = in.readUnsignedByte();
            switch (tags[i]) {
                case UTF8 -> texts[i] = in.readUTF();
                case LONG, DOUBLE -> in.skipNBytes(8);
                case METHOD_HANDLE -> in.skipNBytes(3);
                // A class, string, method type, module or package has one index. The other kinds take four bytes.
                case CLASS, 8, 16, 19, 20 -> first[i] = in.readUnsignedShort();
                default -> {
                    first[i] = in.readUnsignedShort();
                    second[i] = in.readUnsignedShort();
                }
            }
        }
        ParsedClassFile file =
                new ParsedClassFile(new ArrayList<>(), new HashSet<>(), new HashSet<>(), new ArrayList<>());
        for (int i = 1; i < count; i++) {
            if (tags[i] == CLASS) {
                String name = texts[first[i]];
                if (!name.startsWith("[")) {
                    file.referencedClasses.add(name);
                } else if (name.endsWith(";")) {
                    file.referencedClasses.add(name.substring(name.indexOf('L') + 1, name.length() - 1));
                }
            } else if (tags[i] >= FIELD && tags[i] <= INTERFACE_METHOD && !texts[first[first[i]]].startsWith("[")) {
                file.memberReferences.add(new MemberReference(
                        texts[first[first[i]]], texts[first[second[i]]] + " " + texts[second[second[i]]]));
            }
        }
        in.skipNBytes(4);
        int superclass = in.readUnsignedShort();
        if (superclass != 0) {
            file.supertypes.add(texts[first[superclass]]);
        }
        for (int remaining = in.readUnsignedShort(); remaining > 0; remaining--) {
            file.supertypes.add(texts[first[in.readUnsignedShort()]]);
        }
        readMembers(in, texts, file.members);
        readMembers(in, texts, file.members);
        return file;
    }

    /** Reads the fields or the methods, which are laid out alike. */
    private static void readMembers(DataInputStream in, String[] texts, Set<String> members) throws IOException {
        for (int remaining = in.readUnsignedShort(); remaining > 0; remaining--) {
            in.skipNBytes(2);
            members.add(texts[in.readUnsignedShort()] + " " + texts[in.readUnsignedShort()]);
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipNBytes(2);
                in.skipNBytes(in.readInt());
            }
        }
    }
}
