package tarn.node.home;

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
 * The node's work directories. The primary tree is under {@code --home}, and {@code create work directories} can add
 * more. The latest tree is in use, and file commands can still reach the earlier ones.
 */
@Component(
        immediate = true,
        service = {Home.class, NodeHome.class})
public final class NodeHome implements Home {
    private static final Logger LOG = LoggerFactory.getLogger(NodeHome.class);
    private static final String TREES_KIND = "node.tree";
    private static final String NEXT_HOME_KIND = "node.home";

    private final Settings settings;
    private final WorkDirectoryTree primaryTree;
    private volatile List<WorkDirectoryTree> trees;

    @Activate
    public NodeHome(@Reference Launch launch, @Reference SettingsFile settings) throws IOException {
        this.settings = settings;
        primaryTree = WorkDirectoryTree.inHome(launch.home());
        primaryTree.create(primaryTree);
        HomePermissions.protectHome(launch.home());
        List<WorkDirectoryTree> known = new ArrayList<>(List.of(primaryTree));
        for (String root : settings.all(TREES_KIND).keySet()) {
            WorkDirectoryTree tree = root.isEmpty() ? primaryTree : new WorkDirectoryTree(Path.of(root));
            try {
                claimTree(tree);
                known.add(tree);
            } catch (IOException | TarnException unusable) {
                LOG.warn("The work directories in {} are left out: {}", root, unusable.toString());
            }
        }
        trees = List.copyOf(known);
    }

    @Override
    public Path directory(WorkDirectory which) {
        Path directory =
                (WorkDirectoryTree.PRIMARY_ONLY.contains(which) ? primaryTree : currentTree()).directory(which);
        try {
            return Files.isDirectory(directory) ? directory : HomePermissions.createPrivate(directory);
        } catch (IOException failure) {
            throw TarnException.of("create " + directory, failure);
        }
    }

    @Override
    public Path confine(String path) {
        return PathConfinement.confine(path, trees);
    }

    public WorkDirectoryTree currentTree() {
        List<WorkDirectoryTree> all = trees;
        return all.get(all.size() - 1);
    }

    /** Saves the directory in which the next {@link #createWorkDirectories} creates its tree. */
    public synchronized void setNextHome(String home) throws IOException {
        Path path = toAbsoluteDirectory(home);
        checkClaimable(WorkDirectoryTree.inHome(path));
        settings.put(NEXT_HOME_KIND, "next", Map.of("path", path.toString()));
    }

    public synchronized void createWorkDirectories() throws IOException {
        WorkDirectoryTree tree = settings.find(NEXT_HOME_KIND, "next")
                .map(choice -> WorkDirectoryTree.inHome(Path.of(choice.get("path"))))
                .orElse(currentTree());
        if (PathConfinement.resolveLinks(tree.root()).equals(primaryTree.root().toRealPath())) {
            tree = primaryTree;
        }
        try {
            claimTree(tree);
        } catch (FileSystemException refused) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot create %s (%s). Choose a directory that this node may write to."
                            .formatted(tree.root(), refused),
                    refused);
        }
        if (!tree.equals(currentTree())) {
            // The primary tree is saved without its path, so that a copy of the home does not refer to the original.
            String key = tree.equals(primaryTree) ? "" : tree.root().toString();
            settings.remove(TREES_KIND, key);
            settings.put(TREES_KIND, key, Map.of());
            trees = Stream.concat(trees.stream(), Stream.of(tree)).toList();
        }
        settings.remove(NEXT_HOME_KIND, "next");
    }

    private void claimTree(WorkDirectoryTree tree) throws IOException {
        checkClaimable(tree);
        tree.create(primaryTree);
    }

    /** File commands can reach everything in a tree, so a node accepts only an empty one or one that it created. */
    private void checkClaimable(WorkDirectoryTree tree) throws IOException {
        if (tree.belongsTo(primaryTree)) {
            return;
        }
        for (Path name : PathConfinement.resolveLinks(tree.home())) {
            if (name.equals(tree.root().getFileName())) {
                throw new TarnException(
                        ErrorCode.FORBIDDEN,
                        tree.root() + " would lie inside a node's work directories. Choose a home outside them.");
            }
        }
        if (!tree.isEmpty()) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "%s already holds files that are not this node's. Choose another home, or start a node with --home %s."
                            .formatted(tree.root(), tree.home()));
        }
    }

    private static Path toAbsoluteDirectory(String home) {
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
