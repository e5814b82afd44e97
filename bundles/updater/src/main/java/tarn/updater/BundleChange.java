package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.stream.Stream;
import tarn.api.command.Help;
import tarn.api.command.Right;

/** The operations on a bundle. Each reads one operand from a stream: a jar, or a bundle's name. */
enum BundleChange {
    INSTALL("Adds a bundle and starts it. Over REST, the jar may be the request's body.", "!prep_dir/tarn.grafana.jar"),
    UPDATE(
            "Replaces a bundle while the node runs, and puts the old one back if the new one does not start."
                    + " Over REST, the jar may be the request's body.",
            "!prep_dir/tarn.operator.jar"),
    ROLLBACK("Undoes a bundle's latest update or its removal.", "tarn.operator"),
    UNINSTALL("Stops a bundle and removes it from this node.", "tarn.grafana");

    private static final int MAX_NAME_BYTES = 1024;

    private final String summary;
    private final String example;

    BundleChange(String summary, String example) {
        this.summary = summary;
        this.example = example;
    }

    static BundleChange ofPhrase(String phrase) {
        return Stream.of(values())
                .filter(change -> change.phrase().equals(phrase))
                .findFirst()
                .orElseThrow();
    }

    String verb() {
        return name().toLowerCase(Locale.ROOT);
    }

    String phrase() {
        return "bundle " + verb();
    }

    boolean takesJar() {
        return this == INSTALL || this == UPDATE;
    }

    Help help() {
        return Help.writes(phrase(), takesJar() ? "[jar path]" : "[name]", summary, phrase() + " " + example)
                .needing(Right.ADMIN);
    }

    BundleChangeResult apply(BundleUpdater updater, InputStream operand) throws IOException {
        return switch (this) {
            case INSTALL -> updater.install(operand);
            case UPDATE -> updater.update(operand);
            case ROLLBACK -> updater.rollback(readBundleName(operand));
            case UNINSTALL -> updater.uninstall(readBundleName(operand));
        };
    }

    private static String readBundleName(InputStream operand) throws IOException {
        return new String(operand.readNBytes(MAX_NAME_BYTES), StandardCharsets.UTF_8);
    }
}
