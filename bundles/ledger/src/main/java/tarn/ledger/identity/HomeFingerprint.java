package tarn.ledger.identity;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/**
 * The properties of a home that change when it is copied. Copied files have other inodes, and a disk image runs on
 * other hardware.
 *
 * @param file a hash of the marker file's content and inode
 * @param serial a hash of the machine's serial number; empty if this account cannot read one
 * @param interfaces the permanent addresses of the built-in network interfaces
 */
record HomeFingerprint(String file, String serial, Set<String> interfaces) {
    private static final List<String> SERIALS =
            List.of("firmware/devicetree/base/serial-number", "class/dmi/id/product_uuid");

    /** File systems that may assign new inode numbers at each mount. */
    private static final Pattern UNSTABLE_INODES = Pattern.compile("fuse.*|cifs|smb.*|.*fat|9p|virtiofs|vboxsf");

    /**
     * Makes the marker if it is missing.
     *
     * @param sysfs where the kernel describes the hardware
     */
    static HomeFingerprint capture(Path marker, Path sysfs) throws IOException {
        if (!Files.exists(marker)) {
            DurableFiles.writeSecret(marker, (UUID.randomUUID() + "\n").getBytes(UTF_8));
        }
        String serial = SERIALS.stream()
                .flatMap(name -> readLine(sysfs.resolve(name)).stream())
                .findFirst()
                .map(ContentHash::of)
                .orElse("");
        return new HomeFingerprint(
                ContentHash.of(Files.readString(marker, ISO_8859_1) + inode(marker)), serial, readInterfaces(sysfs));
    }

    static Optional<HomeFingerprint> fromFields(Map<String, String> record) {
        String interfaces = record.getOrDefault("interfaces", "");
        return Optional.ofNullable(record.get("file"))
                .map(file -> new HomeFingerprint(
                        file,
                        record.getOrDefault("serial", ""),
                        interfaces.isEmpty() ? Set.of() : Set.of(interfaces.split(","))));
    }

    Map<String, String> toFields() {
        return Map.of("file", file, "serial", serial, "interfaces", String.join(",", new TreeSet<>(interfaces)));
    }

    /**
     * Returns the evidence that this home is a copy of the one with the earlier fingerprint, or empty if there is none.
     */
    Optional<String> differenceFrom(HomeFingerprint earlier) {
        if (!file.equals(earlier.file)) {
            return Optional.of("its files were copied");
        }
        boolean bothHaveSerials = !serial.isEmpty() && !earlier.serial.isEmpty();
        boolean otherMachine = bothHaveSerials
                ? !serial.equals(earlier.serial)
                : !interfaces.isEmpty()
                        && !earlier.interfaces.isEmpty()
                        && Collections.disjoint(interfaces, earlier.interfaces);
        return otherMachine ? Optional.of("it was last used on another machine") : Optional.empty();
    }

    /** Adds the hardware that was seen earlier, since a driver may load after the node starts. */
    HomeFingerprint mergedWith(HomeFingerprint earlier) {
        Set<String> all = new TreeSet<>(interfaces);
        all.addAll(earlier.interfaces);
        return new HomeFingerprint(file, serial.isEmpty() ? earlier.serial : serial, all);
    }

    private static String inode(Path marker) throws IOException {
        String fileSystem;
        try {
            fileSystem = Files.getFileStore(marker).type();
        } catch (IOException mountNotListed) {
            fileSystem = "";
        }
        return UNSTABLE_INODES.matcher(fileSystem).matches()
                ? ""
                : Files.getAttribute(marker, "unix:ino").toString();
    }

    /** Skips virtual interfaces (no device), USB adapters (swappable) and addresses that are not permanent (type 0). */
    private static Set<String> readInterfaces(Path sysfs) throws IOException {
        Path all = sysfs.resolve("class/net");
        Set<String> addresses = new TreeSet<>();
        try (Stream<Path> entries = Files.isReadable(all) ? Files.list(all) : Stream.empty()) {
            for (Path entry : entries.toList()) {
                Path device = entry.resolve("device");
                if (Files.exists(device)
                        && !device.toRealPath().toString().contains("/usb")
                        && readLine(entry.resolve("addr_assign_type")).equals(Optional.of("0"))) {
                    readLine(entry.resolve("address")).ifPresent(addresses::add);
                }
            }
        }
        return addresses;
    }

    private static Optional<String> readLine(Path file) {
        try {
            return Optional.of(Files.readString(file, ISO_8859_1).trim()).filter(text -> !text.isEmpty());
        } catch (IOException absentOrForRootOnly) {
            return Optional.empty();
        }
    }
}
