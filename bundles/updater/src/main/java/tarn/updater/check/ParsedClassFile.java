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
 * What a compiled class declares and what it refers to, read as chapter 4 of the JVM specification describes. Classes
 * are named with slashes, and a member by its name and descriptor.
 *
 * @param supertypes its superclass and interfaces
 * @param referencedClasses every class that it names, in method bodies too
 */
record ParsedClassFile(
        List<String> supertypes,
        Set<String> members,
        Set<String> referencedClasses,
        List<MemberReference> memberReferences) {
    /** A call of a method, or an access to a field. */
    record MemberReference(String owner, String member) {}

    static ParsedClassFile read(InputStream content) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(content));
        in.skipNBytes(8); // Magic number and version
        ClassConstantPool pool = new ClassConstantPool(in);
        in.skipNBytes(4); // Access flags and this class
        List<String> supertypes = new ArrayList<>();
        int superclass = in.readUnsignedShort();
        if (superclass != 0) {
            supertypes.add(pool.className(superclass));
        }
        for (int remaining = in.readUnsignedShort(); remaining > 0; remaining--) {
            supertypes.add(pool.className(in.readUnsignedShort()));
        }
        Set<String> members = new HashSet<>();
        readMembers(in, pool, members); // Fields
        readMembers(in, pool, members); // Methods
        return new ParsedClassFile(supertypes, members, pool.classNames(), pool.memberReferences());
    }

    private static void readMembers(DataInputStream in, ClassConstantPool pool, Set<String> members)
            throws IOException {
        for (int remaining = in.readUnsignedShort(); remaining > 0; remaining--) {
            in.skipNBytes(2); // Access flags
            members.add(pool.member(in.readUnsignedShort(), in.readUnsignedShort()));
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipNBytes(2); // The attribute's name
                in.skipNBytes(in.readInt());
            }
        }
    }
}
