package tarn.ledger.identity;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HomeFingerprintTest {
    private final Path directory;

    HomeFingerprintTest(@TempDir Path directory) {
        this.directory = directory;
    }

    private HomeFingerprint take(String marker, String machine) throws IOException {
        return HomeFingerprint.capture(directory.resolve(marker), directory.resolve(machine));
    }

    private void describe(String file, String content) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        Files.writeString(directory.resolve(file), content);
    }

    private void addInterface(String machine, String name, String address, String type, boolean physical)
            throws IOException {
        String folder = machine + "/class/net/" + name;
        describe(folder + "/address", address + "\n");
        describe(folder + "/addr_assign_type", type + "\n");
        if (physical) {
            Files.createDirectory(directory.resolve(folder + "/device"));
        }
    }

    private static boolean copied(HomeFingerprint before, HomeFingerprint after) {
        return after.differenceFrom(
                        HomeFingerprint.fromFields(before.toFields()).orElseThrow())
                .isPresent();
    }

    @Test
    void copyingTheMarkerIsDetectedAndMovingItIsNot() throws IOException {
        HomeFingerprint first = take("marker", "machine");
        Files.copy(directory.resolve("marker"), directory.resolve("copied"));
        Files.setPosixFilePermissions(
                Files.move(directory.resolve("marker"), directory.resolve("moved")),
                PosixFilePermissions.fromString("r--------"));
        assertFalse(copied(first, take("moved", "machine")));
        assertTrue(copied(first, take("copied", "machine")));
        Files.delete(directory.resolve("moved"));
        assertTrue(copied(first, take("moved", "machine")), "even if the inode is used again");
    }

    @Test
    void theSerialNumberOutranksTheInterfaces() throws IOException {
        for (String machine : Set.of("pi", "repaired", "other")) {
            describe(machine + "/firmware/devicetree/base/serial-number", machine.equals("other") ? "02\0" : "01\0");
            addInterface(machine, "eth0", machine.equals("repaired") ? "bb" : "aa", "0", true);
        }
        assertFalse(copied(take("marker", "pi"), take("marker", "repaired")));
        assertTrue(copied(take("marker", "pi"), take("marker", "other")));
    }

    @Test
    void onlyThePermanentAddressesOfPhysicalInterfacesCount() throws IOException {
        addInterface("one", "eth0", "aa", "0", true);
        addInterface("one", "wlan0", "random", "1", true);
        addInterface("one", "veth0", "virtual", "0", false);
        addInterface("two", "eth0", "bb", "0", true);
        HomeFingerprint one = take("marker", "one");
        assertEquals(Set.of("aa"), one.interfaces());
        assertTrue(copied(one, take("marker", "two")));

        HomeFingerprint driverLate = take("marker", "none");
        assertFalse(copied(one, driverLate));
        assertTrue(copied(driverLate.mergedWith(one), take("marker", "two")));
    }
}
