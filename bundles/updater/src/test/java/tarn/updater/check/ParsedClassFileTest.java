package tarn.updater.check;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import tarn.updater.check.ParsedClassFile.MemberReference;

class ParsedClassFileTest {
    /** Its constant pool has a long, a double, a string, a method handle and two array types. */
    static final class SampleClass implements LongSupplier {
        double ratio = 2.5;
        String label = "label";

        @Override
        public long getAsLong() {
            BitSet[][] sets = new BitSet[1][1];
            LongSupplier length = label::length;
            return 5_000_000_000L + sets.clone().length + new int[1][1].length + length.getAsLong();
        }
    }

    private static ParsedClassFile parseSample() throws IOException {
        try (InputStream content = SampleClass.class.getResourceAsStream("ParsedClassFileTest$SampleClass.class")) {
            return ParsedClassFile.read(content);
        }
    }

    @Test
    void supertypesAndDeclaredMembersAreListed() throws IOException {
        ParsedClassFile file = parseSample();
        assertEquals(List.of("java/lang/Object", "java/util/function/LongSupplier"), file.supertypes());
        assertEquals(Set.of("ratio D", "label Ljava/lang/String;", "<init> ()V", "getAsLong ()J"), file.members());
    }

    @Test
    void referencesInMethodBodiesAreListedWithArraysReducedToTheirElements() throws IOException {
        ParsedClassFile file = parseSample();
        assertTrue(file.referencedClasses().contains("java/util/BitSet"));
        assertTrue(file.memberReferences().contains(new MemberReference("java/lang/String", "length ()I")));
        assertTrue(file.referencedClasses().stream().noneMatch(name -> name.startsWith("[")));
        assertTrue(file.memberReferences().stream()
                .noneMatch(member -> member.owner().startsWith("[")));
    }
}
