package tarn.itests.retention;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.TarnNode;

/**
 * What a node takes after some days of a soak run.
 *
 * @param oldFileBytes the archive and error files
 * @param logBytes the logs that fill and start again: the write-ahead log, the recent commits and the node's own
 * @param stateBytes all else but the reserve and what a start unpacks
 * @param heapBytes what is alive after a full collection
 */
record SoakSample(
        int day, long stateBytes, long oldFileBytes, long logBytes, long files, long heapBytes, double queryMillis) {
    static final String TITLES = "  day  state KB  archive and errors KB  log KB  files  heap KB  queries ms";

    private static final int QUERY_RUNS = 9;
    private static final int BLOCK_BYTES = 4_096;

    static SoakSample of(TarnNode node, int day, Runnable queries) {
        long[] nanos = new long[QUERY_RUNS];
        for (int run = 0; run < QUERY_RUNS; run++) {
            long start = System.nanoTime();
            queries.run();
            nanos[run] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        File tree = node.home().resolve("AnyLog-Network").toFile();
        long old =
                bytes(new File(tree, "data/archive"), file -> true) + bytes(new File(tree, "data/error"), file -> true);
        return new SoakSample(
                day,
                bytes(tree, file -> !isCyclic(file)) - old,
                old,
                bytes(tree, SoakSample::isCyclic)
                        + bytes(node.home().resolve("logs").toFile(), file -> true),
                filesUnder(tree).count(),
                liveHeap(node),
                nanos[QUERY_RUNS / 2] / 1e6);
    }

    String line() {
        return String.format(
                Locale.ROOT,
                "%5d %9d %22d %7d %6d %8d %11.1f",
                day,
                stateBytes >> 10,
                oldFileBytes >> 10,
                logBytes >> 10,
                files,
                heapBytes >> 10,
                queryMillis);
    }

    private static boolean isCyclic(File file) {
        return file.getName().endsWith("-wal") || file.getName().startsWith("recent");
    }

    /** In whole blocks, as a disk holds them. */
    private static long bytes(File directory, Predicate<File> counted) {
        return filesUnder(directory)
                .filter(counted.and(File::isFile))
                .mapToLong(file -> (file.length() + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES)
                .sum();
    }

    /** With directories. Unlike {@link Files#walk}, it bears with files that the node deletes meanwhile. */
    private static Stream<File> filesUnder(File entry) {
        File[] children = Files.isSymbolicLink(entry.toPath()) ? null : entry.listFiles();
        return children == null
                ? Stream.of(entry)
                : Stream.concat(Stream.of(entry), Stream.of(children).flatMap(SoakSample::filesUnder));
    }

    /** The histogram's last line is "Total", the objects and their bytes. */
    private static long liveHeap(TarnNode node) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = ProcessResult.run(jcmd, Long.toString(node.pid()), "GC.class_histogram")
                .ok()
                .output()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }
}
