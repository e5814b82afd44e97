package tarn.node;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;

/**
 * The node's trees: the one under {@code --home}, and any that {@code create work directories} made later. The last is in
 * use, and files left in the others stay within reach.
 */
@Component(
        immediate = true,
        service = {Home.class, NodeHome.class})
public final class NodeHome implements Home {
    private static final Logger LOG = LoggerFactory.getLogger(NodeHome.class);
    private static final String TREES = "node.tree";
    private static final String CHOICE = "node.home";

    private final Settings settings;
    private final Tree anchor;
    private volatile List<Tree> trees;

    @Activate
    public NodeHome(@Reference Launch launch, @Reference SettingsFile settings) throws IOException {
        this.settings = settings;
        anchor = Tree.in(launch.home());
        anchor.create(anchor);
        HomeModes.protectHome(launch.home());
        List<Tree> known = new ArrayList<>(List.of(anchor));
        for (String root : settings.all(TREES).keySet()) {
            Tree tree = root.isEmpty() ? anchor : new Tree(Path.of(root));
            try {
                claim(tree);
                known.add(tree);
            } catch (IOException | TarnException unusable) {
                LOG.warn("The work directories in {} are left out: {}", root, unusable.toString());
            }
        }
        trees = List.copyOf(known);
    }

    @Override
    public Path directory(WorkDirectory which) {
        Path directory = (Tree.ANCHORED.contains(which) ? anchor : current()).directory(which);
        try {
            return Files.isDirectory(directory) ? directory : HomeModes.createPrivate(directory);
        } catch (IOException failure) {
            throw TarnException.of("create " + directory, failure);
        }
    }

    @Override
    public Path confine(String path) {
        return Confinement.check(path, trees);
    }

    Tree current() {
        List<Tree> all = trees;
        return all.get(all.size() - 1);
    }

    /** Notes where the next {@link #createWorkDirectories} builds. */
    synchronized void choose(String home) throws IOException {
        Path path = absolute(home);
        checkClaim(Tree.in(path));
        settings.put(CHOICE, "next", Map.of("path", path.toString()));
    }

    synchronized void createWorkDirectories() throws IOException {
        Tree tree = settings.find(CHOICE, "next")
                .map(choice -> Tree.in(Path.of(choice.get("path"))))
                .orElse(current());
        if (Confinement.real(tree.root()).equals(anchor.root().toRealPath())) {
            tree = anchor;
        }
        try {
            claim(tree);
        } catch (FileSystemException refused) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot create %s (%s). Choose a directory that this node may write to."
                            .formatted(tree.root(), refused),
                    refused);
        }
        if (!tree.equals(current())) {
            // The node's own tree is saved without its path, so that a copy of the home does not point back at it.
            String key = tree.equals(anchor) ? "" : tree.root().toString();
            settings.remove(TREES, key);
            settings.put(TREES, key, Map.of());
            trees = Stream.concat(trees.stream(), Stream.of(tree)).toList();
        }
        settings.remove(CHOICE, "next");
    }

    private void claim(Tree tree) throws IOException {
        checkClaim(tree);
        tree.create(anchor);
    }

    /** File commands reach whatever a tree holds, so a node takes only one that it made itself. */
    private void checkClaim(Tree tree) throws IOException {
        if (tree.belongsTo(anchor)) {
            return;
        }
        for (Path name : Confinement.real(tree.home())) {
            if (name.equals(tree.root().getFileName())) {
                throw new TarnException(
                        ErrorCode.FORBIDDEN,
                        tree.root() + " would lie inside a node's work directories. Choose a home outside them.");
            }
        }
        if (!tree.isVacant()) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "%s already holds files that are not this node's. Choose another home, or start a node with --home %s."
                            .formatted(tree.root(), tree.home()));
        }
    }

    private static Path absolute(String home) {
        try {
            Path path = Path.of(home).toAbsolutePath().normalize();
            if (Files.exists(path) && !Files.isDirectory(path)) {
                throw new TarnException(ErrorCode.FILE_FAILURE, path + " is a file. The home must be a directory.");
            }
            return path;
        } catch (InvalidPathException unusable) {
            throw new TarnException(ErrorCode.FILE_FAILURE, "That is not a path: " + unusable.getReason(), unusable);
        }
    }
}
