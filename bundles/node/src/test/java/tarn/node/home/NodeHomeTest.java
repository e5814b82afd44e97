package tarn.node.home;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.WorkDirectory;
import tarn.node.NodeBundleFixture;

class NodeHomeTest {
    @TempDir
    Path scratch;

    private NodeBundleFixture start() throws IOException {
        return new NodeBundleFixture(scratch.resolve("home"));
    }

    private static void assertForbidden(NodeBundleFixture node, Object path) {
        TarnException refusal =
                assertThrows(TarnException.class, () -> node.home.confine(path.toString()), path.toString());
        assertEquals(ErrorCode.FORBIDDEN, refusal.code());
    }

    @Test
    void theBackupDirectoryIsReachableByBothItsNames() throws IOException {
        try (NodeBundleFixture node = start()) {
            Path shown = Path.of(node.run("!bkup_dir"));
            assertTrue(shown.endsWith("data/backup"));
            assertTrue(Files.isSameFile(shown, shown.resolveSibling("bkup")));
            assertEquals(shown.resolve("x"), node.home.confine(shown + "/x"));
        }
    }

    @Test
    void pathsStayInsideDataAndBlockchainLinksIncluded() throws IOException {
        try (NodeBundleFixture node = start()) {
            Path prep = node.home.directory(WorkDirectory.PREP);
            Files.createSymbolicLink(prep.resolve("out"), scratch);
            Files.createSymbolicLink(prep.resolve("dangling"), scratch.resolve("not-yet"));
            Files.createSymbolicLink(scratch.resolve("in"), Files.createFile(prep.resolve("file")));
            for (String path : List.of(
                    "out/x",
                    "dangling",
                    "../../anylog/settings.json",
                    "../dbms/a.dbms",
                    "../pem",
                    "../distr/x",
                    "../.taken/x",
                    "../../data-other")) {
                assertForbidden(node, prep + "/" + path);
            }
            assertForbidden(node, scratch.resolve("in"));
            assertEquals(prep.resolve("new/file"), node.home.confine("prep/new/file"));
            assertEquals(Path.of(node.run("!blockchain_file")), node.home.confine(node.run("!blockchain_file")));
        }
    }

    @Test
    void aNewHomeGetsTheTreeAndWhatIsStoredStaysWhereItIs() throws IOException {
        Path tree = scratch.resolve("app/AnyLog-Network");
        Path databases;
        Path archived;
        try (NodeBundleFixture node = start()) {
            databases = node.home.directory(WorkDirectory.DATABASES);
            archived =
                    Files.createFile(node.home.directory(WorkDirectory.ARCHIVE).resolve("old.gz"));
            node.run("site = north");
            node.run("set anylog home " + tree.getParent(), NodeBundleFixture.WRITER, false, "");
            node.run("create work directories", NodeBundleFixture.WRITER, false, "");
            node.run("create work directories");
        }
        try (NodeBundleFixture node = start()) {
            for (WorkDirectory which : WorkDirectory.values()) {
                assertTrue(Files.isDirectory(tree.resolve(which.relativePath())), which.key());
                assertTrue(Path.of(node.run("!" + which.key())).startsWith(tree), which.key());
            }
            assertEquals(tree.resolve("data/watch"), node.home.directory(WorkDirectory.WATCH));
            assertEquals(databases, node.home.directory(WorkDirectory.DATABASES));
            assertEquals("north", node.run("!site"));
            assertEquals(archived, node.home.confine(archived.toString()));
            assertForbidden(node, tree.resolve("anylog/settings.json"));
            assertForbidden(node, tree.resolve("data/dbms/a.dbms"));
            assertForbidden(node, tree.resolveSibling("beside"));

            node.run("set anylog home " + scratch.resolve("home"));
            node.run("create work directories");
            assertEquals(archived.getParent(), node.home.directory(WorkDirectory.ARCHIVE));
        }
    }

    @Test
    void aHomeCannotBeUsedToReachOtherFiles() throws IOException {
        new NodeBundleFixture(scratch.resolve("neighbour")).close();
        Path linked = Files.createDirectories(scratch.resolve("linked/AnyLog-Network"));
        Files.createSymbolicLink(linked.resolve("data"), scratch);
        try (NodeBundleFixture node = start()) {
            node.assertRefused("set anylog home " + scratch.resolve("neighbour"), ErrorCode.FORBIDDEN, "--home");
            node.assertRefused("set anylog home " + linked.getParent(), ErrorCode.FORBIDDEN);
            node.assertRefused("set anylog home !dbms_dir", ErrorCode.FORBIDDEN, "inside");
        }
    }
}
