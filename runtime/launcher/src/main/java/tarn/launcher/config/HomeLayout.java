package tarn.launcher.config;

import java.nio.file.Path;

/** The paths in a node's home that several subcommands use. */
public final class HomeLayout {
    private HomeLayout() {}

    /** Holds the process id of the node that last locked the home. */
    public static Path lockFile(Path home) {
        return home.resolve("tarn.lock");
    }

    /** Holds the node's keys, tokens and settings. */
    public static Path keysDirectory(Path home) {
        return home.resolve("AnyLog-Network/anylog");
    }

    /** Written by the node when it opens its REST port. */
    public static Path restAddressFile(Path home) {
        return keysDirectory(home).resolve("rest.properties");
    }
}
