package tarn.shell;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.FrameworkWiring;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Replaces Felix's Gogo commands that change bundles. Felix's versions verify nothing, and return failures as ordinary
 * text.
 */
final class GogoBundleCommands {
    /** Patterns for the text that Felix's other commands return on failure, by command name. */
    private static final Map<String, String> FAILURE_TEXTS = Map.of(
            "bundlelevel", "(Cannot|Must|Specified) .*",
            "inspect", "Invalid argument.*",
            "log", ".* is unavailable\\.",
            "which", "Class not found|Please specify.*");

    private final CommandSession session;
    private final NodeCommandRunner node;

    /** Runs one of the node's commands, and returns its reply. */
    @FunctionalInterface
    interface NodeCommandRunner {
        String run(String line, InputStream body) throws InterruptedException;
    }

    GogoBundleCommands(CommandSession session, NodeCommandRunner node) {
        this.session = session;
        this.node = node;
    }

    void register() {
        define("start", (unused, words) -> start(words));
        define("stop", (unused, words) -> stop(words));
        define("resolve", (unused, words) -> resolve(words));
        define("update", (unused, words) -> update(words));
        define("install", (unused, words) -> forEachOperand(words, word -> sendJar("bundle install", word, null)));
        define("uninstall", (unused, words) -> forEachOperand(words, this::uninstall));
        FAILURE_TEXTS.forEach((name, failure) -> {
            if (session.get("felix:" + name) instanceof Function original) {
                define(name, (callerSession, words) -> {
                    Object result = original.execute(callerSession, words);
                    if (result instanceof String text && text.matches(failure)) {
                        throw badOption(text);
                    }
                    return result;
                });
            }
        });
    }

    private void define(String name, Function function) {
        session.put(name, function);
        session.put("felix:" + name, function);
    }

    private @Nullable Object start(List<Object> given) throws IOException, BundleException, InterruptedException {
        List<Object> words = new ArrayList<>(given);
        int options = takeFlag(words, "-t", "--transient", Bundle.START_TRANSIENT)
                | takeFlag(words, "-p", "--policy", Bundle.START_ACTIVATION_POLICY);
        return forEachOperand(words, word -> {
            if (!(word instanceof Bundle) && word.toString().contains("/")) {
                return sendJar("bundle install", word, null);
            }
            toBundle(word).start(options);
            return "";
        });
    }

    private @Nullable Object stop(List<Object> given) throws IOException, BundleException, InterruptedException {
        List<Object> words = new ArrayList<>(given);
        int options = takeFlag(words, "-t", "--transient", Bundle.STOP_TRANSIENT);
        return forEachOperand(words, word -> {
            toBundle(word).stop(options);
            return "";
        });
    }

    private @Nullable Object resolve(List<Object> words) {
        List<Bundle> bundles =
                words.isEmpty() ? null : words.stream().map(this::toBundle).toList();
        if (!toBundle(Constants.SYSTEM_BUNDLE_ID).adapt(FrameworkWiring.class).resolveBundles(bundles)) {
            throw badOption("Some of the bundles do not resolve. 'lb' shows them as Installed.");
        }
        return null;
    }

    private Object update(List<Object> words) throws IOException, InterruptedException {
        if (words.isEmpty() || words.size() > 2) {
            throw badOption("update takes a bundle and a jar, as in: update tarn.files file:/path/new.jar");
        }
        Bundle bundle = toBundle(words.get(0));
        Object jar = words.size() == 2 ? words.get(1) : bundle.getLocation().replaceAll("^reference:|#.*$", "");
        return sendJar("bundle update", jar, bundle.getSymbolicName());
    }

    private String uninstall(Object word) throws InterruptedException {
        return node.run("bundle uninstall " + toBundle(word).getSymbolicName(), InputStream.nullInputStream());
    }

    /**
     * Runs a command with the jar at a URL or path as its body.
     *
     * @param expected the symbolic name that the jar must have, or null for any
     */
    private String sendJar(String command, Object jar, @Nullable String expected)
            throws IOException, InterruptedException {
        String location = jar.toString();
        Path copy = Files.createTempFile("gogo-", ".jar");
        try {
            try (InputStream content = location.matches("[a-z]+:.*")
                    ? URI.create(location.replace(" ", "%20")).toURL().openStream()
                    : Files.newInputStream(session.currentDir().resolve(location))) {
                Files.copy(content, copy, StandardCopyOption.REPLACE_EXISTING);
            }
            if (expected != null && !expected.equals(symbolicNameOf(copy))) {
                throw badOption(location + " is not a version of " + expected + ". Nothing was changed.");
            }
            try (InputStream body = Files.newInputStream(copy)) {
                return node.run(command, body);
            }
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private static String symbolicNameOf(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            return Optional.ofNullable(file.getManifest())
                    .map(manifest -> manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME))
                    .map(header -> header.split(";", 2)[0].strip())
                    .orElse("");
        }
    }

    private Bundle toBundle(Object word) {
        try {
            return (Bundle) session.convert(Bundle.class, word);
        } catch (IllegalArgumentException unknown) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "This node has no bundle '" + word + "'. To list them, run: lb -s", unknown);
        }
    }

    private static int takeFlag(List<Object> words, String shortFlag, String longFlag, int value) {
        return words.removeIf(word -> List.of(shortFlag, longFlag).contains(word.toString())) ? value : 0;
    }

    private static @Nullable Object forEachOperand(List<Object> words, OperandAction action)
            throws IOException, BundleException, InterruptedException {
        if (words.isEmpty()) {
            throw badOption("The command needs a bundle, as in: start tarn.files");
        }
        StringBuilder replies = new StringBuilder();
        for (Object word : words) {
            replies.append(action.apply(word)).append('\n');
        }
        return replies.toString().isBlank() ? null : replies.toString().strip();
    }

    private static TarnException badOption(String reason) {
        return new TarnException(ErrorCode.BAD_OPTION, reason);
    }

    @FunctionalInterface
    private interface OperandAction {
        String apply(Object word) throws IOException, BundleException, InterruptedException;
    }
}
