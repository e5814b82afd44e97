package tarn.updater.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleWiring;
import tarn.updater.check.ParsedClassFile.MemberReference;

/**
 * Finds the classes, methods, fields and files that a jar lacks, which would otherwise fail only at first use.
 *
 * <p>Everything that the bundle's own classes refer to must exist. An embedded library may refer to classes for
 * features that are never used, so a class that it lacks counts only if the old version has it.
 */
public final class JarCompletenessCheck {
    private static final Pattern COMPONENT_CLASS = Pattern.compile("<implementation\\s+class=\"([^\"]+)\"");

    /** The methods of these classes accept any descriptor. */
    private static final Set<String> SIGNATURE_POLYMORPHIC =
            Set.of("java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle");

    private final Bundle newBundle;
    private final Path path;
    private final JarFile jar;
    private final JarContents contents;
    private final JarContents oldContents;
    private final Set<String> packages;
    private final Map<String, Optional<ParsedClassFile>> classCache = new HashMap<>();

    private JarCompletenessCheck(Bundle newBundle, Path path, JarFile jar, JarContents oldContents) throws IOException {
        this.newBundle = newBundle;
        this.path = path;
        this.jar = jar;
        this.oldContents = oldContents;
        contents = JarContents.of(path);
        packages =
                contents.classes().stream().map(JarCompletenessCheck::packageOf).collect(Collectors.toSet());
    }

    /**
     * Checks the new bundle, installed from {@code path}, against the old one, which is still in use.
     *
     * @throws BundleException with the reason as a clause
     */
    public static void run(Bundle newBundle, Path path, @Nullable Bundle old) throws BundleException {
        try (JarFile jar = new JarFile(path.toFile())) {
            JarContents oldContents =
                    old == null ? new JarContents(Set.of(), Set.of()) : JarContents.of(BundleInspector.jarPath(old));
            JarCompletenessCheck check = new JarCompletenessCheck(newBundle, path, jar, oldContents);
            check.checkClassPath();
            JarContents.walkClasses(path, check::checkClass);
            check.checkResources();
            for (Bundle dependent : old == null ? List.<Bundle>of() : dependents(old)) {
                JarContents.walkClasses(
                        BundleInspector.jarPath(dependent),
                        (name, file) -> check.checkDependent(dependent, name, file));
            }
        } catch (IOException e) {
            throw new BundleException(e.getMessage(), e);
        }
    }

    private static List<Bundle> dependents(Bundle library) {
        return Optional.ofNullable(library.adapt(BundleWiring.class)).stream()
                .flatMap(wiring -> wiring.getProvidedWires("osgi.wiring.package").stream())
                .map(wire -> wire.getRequirer().getBundle())
                .filter(bundle -> !bundle.getSymbolicName().equals(library.getSymbolicName()))
                .filter(bundle -> bundle.getState() != Bundle.UNINSTALLED)
                .distinct()
                .toList();
    }

    private void checkClassPath() throws IOException {
        for (String clause :
                BundleInspector.header(newBundle, Constants.BUNDLE_CLASSPATH).split(",", -1)) {
            String entry = clause.split(";", 2)[0].strip();
            if (entry.endsWith(".jar") && !contents.resources().contains(entry)) {
                throw missingError(entry, "its manifest");
            }
        }
    }

    private void checkClass(String name, ParsedClassFile file) throws IOException {
        boolean own = isOwnClass(newBundle, name) && newBundle.getState() != Bundle.INSTALLED;
        for (String needed : file.referencedClasses()) {
            boolean expected = oldContents.classes().contains(needed)
                    || (own && packages.contains(packageOf(needed)))
                    || needed.startsWith(name + "$");
            if (expected
                    && !contents.classes().contains(needed)
                    && findClass(needed).isEmpty()) {
                throw missingError("the class " + needed, name);
            }
        }
        for (MemberReference reference : own ? file.memberReferences() : List.<MemberReference>of()) {
            requireMember(reference, name);
        }
    }

    private void checkDependent(Bundle dependent, String name, ParsedClassFile file) throws IOException {
        for (String needed : file.referencedClasses()) {
            if (oldContents.classes().contains(needed) && !contents.classes().contains(needed)) {
                throw missingError("the class " + needed, name);
            }
        }
        for (MemberReference reference :
                isOwnClass(dependent, name) ? file.memberReferences() : List.<MemberReference>of()) {
            if (contents.classes().contains(reference.owner()) && newBundle.getState() != Bundle.INSTALLED) {
                requireMember(reference, name);
            }
        }
    }

    /** A resource that was removed is still needed if any file in the new jar mentions its name. */
    private void checkResources() throws IOException {
        List<String> removed = oldContents.resources().stream()
                .filter(name -> !contents.resources().contains(name))
                .filter(name -> name.contains(".") && !name.startsWith("META-INF/") && !name.endsWith(".jar"))
                .filter(name -> contents.resources().stream()
                        .noneMatch(moved -> fileName(moved).equals(fileName(name))))
                .toList();
        JarContents.walk(path, (name, content) -> {
            boolean component = name.startsWith("OSGI-INF/");
            String text =
                    component || (!removed.isEmpty() && name.matches(".*\\.(class|MF|html|js|css|xml|properties)"))
                            ? new String(content.readAllBytes(), ISO_8859_1)
                            : "";
            for (String resource : removed) {
                if (text.contains(fileName(resource))) {
                    throw missingError("the file " + resource, name);
                }
            }
            Matcher implementation = COMPONENT_CLASS.matcher(component ? text : "");
            if (implementation.find()
                    && findClass(implementation.group(1).replace('.', '/')).isEmpty()) {
                throw missingError("the class " + implementation.group(1), name);
            }
        });
    }

    private void requireMember(MemberReference reference, String referrer) throws IOException {
        if (findClass(reference.owner()).isEmpty()) {
            throw missingError("the class " + reference.owner(), referrer);
        }
        if (!SIGNATURE_POLYMORPHIC.contains(reference.owner()) && !mayDeclare(reference.owner(), reference.member())) {
            throw missingError(reference.owner() + "." + reference.member(), referrer);
        }
    }

    /** A supertype in a package that the bundle does not import cannot be read, so it is assumed to have the member. */
    private boolean mayDeclare(String owner, String member) throws IOException {
        ParsedClassFile file = findClass(owner).orElse(null);
        if (file == null || file.members().contains(member)) {
            return true;
        }
        for (String parent : member.startsWith("<init>") ? List.<String>of() : file.supertypes()) {
            if (mayDeclare(parent, member)) {
                return true;
            }
        }
        return false;
    }

    private Optional<ParsedClassFile> findClass(String name) throws IOException {
        Optional<ParsedClassFile> cached = classCache.getOrDefault(name, Optional.empty());
        if (!classCache.containsKey(name)) {
            try (InputStream content = openClass(name)) {
                // Only the declarations are needed later, so the references are not cached.
                cached = Optional.ofNullable(content == null ? null : ParsedClassFile.read(content))
                        .map(file -> new ParsedClassFile(file.supertypes(), file.members(), Set.of(), List.of()));
            }
            classCache.put(name, cached);
        }
        return cached;
    }

    /** The jar comes first, since a library may import its own packages from the version that it is to replace. */
    private @Nullable InputStream openClass(String name) throws IOException {
        String file = name + JarContents.CLASS_SUFFIX;
        ZipEntry entry = jar.getEntry(file);
        if (entry != null) {
            return jar.getInputStream(entry);
        }
        if (!contents.classes().contains(name)
                && (packages.contains(packageOf(name)) || oldContents.classes().contains(name))) {
            return null;
        }
        URL url = name.startsWith("java/") ? ClassLoader.getSystemResource(file) : newBundle.getResource(file);
        return url == null ? null : url.openStream();
    }

    /**
     * Whether a class is the bundle's own code, and no optional or dynamic import could explain a missing reference.
     */
    private static boolean isOwnClass(Bundle bundle, String name) {
        return name.startsWith("tarn/")
                || (name.replace('/', '.').startsWith(bundle.getSymbolicName() + ".")
                        && !BundleInspector.header(bundle, Constants.IMPORT_PACKAGE)
                                .contains(Constants.RESOLUTION_OPTIONAL)
                        && BundleInspector.header(bundle, Constants.DYNAMICIMPORT_PACKAGE)
                                .isEmpty());
    }

    private static String packageOf(String name) {
        return name.substring(0, name.lastIndexOf('/') + 1);
    }

    private static String fileName(String name) {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    private static IOException missingError(String what, String referrer) {
        return new ZipException("it lacks " + (what.startsWith("the file") ? what : what.replace('/', '.')) + ", which "
                + referrer.replace('/', '.') + " needs");
    }
}
