package tarn.updater.check;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tarn.updater.check.ParsedClassFile.MemberReference;

/** The constant pool of a class file, as section 4.4 of the JVM specification defines it. */
final class ClassConstantPool {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int FIELD_REF = 9;
    private static final int INTERFACE_METHOD_REF = 11;
    private static final int METHOD_HANDLE = 15;
    private static final int METHOD_TYPE = 16;
    private static final int MODULE = 19;
    private static final int PACKAGE = 20;

    private final int[] tags;
    private final String[] texts;

    /** The other entries that an entry refers to, such as a member's class and then its name and type. */
    private final int[] firstIndexes;

    private final int[] secondIndexes;

    ClassConstantPool(DataInputStream in) throws IOException {
        int count = in.readUnsignedShort();
        tags = new int[count];
        texts = new String[count];
        firstIndexes = new int[count];
        secondIndexes = new int[count];
        // Entries are numbered from 1, and a long or a double takes two numbers.
        for (int i = 1; i < count; i += tags[i] == LONG || tags[i] == DOUBLE ? 2 : 1) {
            tags[i] = in.readUnsignedByte();
            switch (tags[i]) {
                case UTF8 -> texts[i] = in.readUTF();
                case LONG, DOUBLE -> in.skipNBytes(8);
                case METHOD_HANDLE -> in.skipNBytes(3);
                case CLASS, STRING, METHOD_TYPE, MODULE, PACKAGE -> firstIndexes[i] = in.readUnsignedShort();
                // Every other kind takes four bytes.
                default -> {
                    firstIndexes[i] = in.readUnsignedShort();
                    secondIndexes[i] = in.readUnsignedShort();
                }
            }
        }
    }

    String className(int classIndex) {
        return texts[firstIndexes[classIndex]];
    }

    String member(int nameIndex, int descriptorIndex) {
        return texts[nameIndex] + " " + texts[descriptorIndex];
    }

    /** An array type counts as its element's class, or not at all if that is a primitive. */
    Set<String> classNames() {
        Set<String> names = new HashSet<>();
        for (int i = 1; i < tags.length; i++) {
            if (tags[i] == CLASS) {
                String name = className(i);
                if (!isArray(name)) {
                    names.add(name);
                } else if (name.endsWith(";")) {
                    names.add(name.substring(name.indexOf('L') + 1, name.length() - 1));
                }
            }
        }
        return names;
    }

    /** Leaves out the members of arrays, which have no class file. */
    List<MemberReference> memberReferences() {
        List<MemberReference> references = new ArrayList<>();
        for (int i = 1; i < tags.length; i++) {
            if (tags[i] >= FIELD_REF && tags[i] <= INTERFACE_METHOD_REF) {
                String owner = className(firstIndexes[i]);
                int nameAndType = secondIndexes[i];
                if (!isArray(owner)) {
                    references.add(
                            new MemberReference(owner, member(firstIndexes[nameAndType], secondIndexes[nameAndType])));
                }
            }
        }
        return references;
    }

    private static boolean isArray(String className) {
        return className.startsWith("[");
    }
}
