package tarn.itests.harness;

import java.nio.file.Path;

/** Where the build left what the tests run. They start in {@code runtime/itests}. */
public final class Checkout {
    public static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    public static final Path LAUNCHER = ROOT.resolve("runtime/tarn");
    public static final Path INSTALLATION = ROOT.resolve("runtime/roles/target/tarn");

    private Checkout() {}
}
