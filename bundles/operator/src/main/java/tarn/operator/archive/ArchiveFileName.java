package tarn.operator.archive;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.api.decode.InputOptions;
import tarn.api.load.IngestRequest;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.operator.batch.BatchReceipts;

/**
 * Names a batch's file {@code dbms.table.source.hash.instructions.member.id.date.type}, so that the watch directory
 * reads it as it was read the first time. The options follow the policy's id, in the section of the instructions.
 */
public record ArchiveFileName(String dbms, Receipt receipt, String policy, String options, String extension) {
    private static final DateTimeFormatter DAY_FORMAT =
            DateTimeFormatter.ofPattern("uu/MM/dd", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final DateTimeFormatter STAMP_FORMAT =
            DateTimeFormatter.ofPattern("uuMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final String GZIP = ".gz";
    private static final Pattern STAMPED_NAME = Pattern.compile(".*\\.(\\d{12})\\.[a-z0-9]+(\\.gz)?");
    private static final Pattern UNSAFE_CHARACTER = Pattern.compile("[^A-Za-z0-9_-]");
    private static final int MAX_NAME_BYTES = 255;

    /**
     * The name of a file that holds the bodies as they were received. Empty if the options do not fit in a name.
     *
     * @param policy the mapping policy that is still to be applied to them, or "0"
     */
    static Optional<ArchiveFileName> ofReceived(String dbms, Receipt receipt, String policy) {
        ArchiveFileName name = new ArchiveFileName(
                dbms,
                receipt,
                policy,
                receipt.notes().getOrDefault(BatchReceipts.ARCHIVE_OPTIONS_NOTE, ""),
                receipt.notes().getOrDefault(BatchReceipts.ARCHIVE_NOTE, ""));
        return name.options.isEmpty() || name.freeBytes() >= policy.length() + 1 ? Optional.of(name) : Optional.empty();
    }

    /** The name of a file that is printed from stored rows. With a policy, loading it would map them a second time. */
    static ArchiveFileName ofPrinted(String dbms, Receipt receipt) {
        boolean gzip = isGzip(receipt.notes().getOrDefault(BatchReceipts.ARCHIVE_NOTE, ""));
        return new ArchiveFileName(
                dbms, receipt, IngestRequest.NONE, "", InputOptions.JSON.format() + (gzip ? GZIP : ""));
    }

    /** Every name that a batch's file can have. */
    static Stream<ArchiveFileName> candidates(String dbms, Receipt receipt) {
        return Stream.concat(
                        Stream.of(receipt.instructions(), IngestRequest.NONE)
                                .flatMap(policy -> ofReceived(dbms, receipt, policy).stream()),
                        Stream.of(ofPrinted(dbms, receipt)))
                .distinct();
    }

    /** The time in a name, to the second. */
    public static Optional<Long> microsOf(String name) {
        Matcher stamped = STAMPED_NAME.matcher(name);
        try {
            return stamped.matches()
                    ? Optional.of(
                            STAMP_FORMAT.parse(stamped.group(1), Instant::from).toEpochMilli() * 1_000)
                    : Optional.empty();
        } catch (DateTimeParseException noDate) {
            return Optional.empty();
        }
    }

    /** The directory of a time's files, as {@code YY/MM/DD}. */
    public static String dayOf(long micros) {
        return DAY_FORMAT.format(Timestamps.instant(micros));
    }

    /** No earlier directory has a shared file with batches of this time. Empty text stands for any directory. */
    public static String firstDayHolding(long micros) {
        String day = dayOf(micros - SharedFile.MAX_SPAN_MICROS);
        return day.compareTo(dayOf(micros)) < 0 ? day : "";
    }

    /** The file's path within the archive. */
    String path() {
        return dayOf(receipt.fileTimeMicros()) + "/" + text();
    }

    /** Batches with the same key can share a file: whichever gives it its name, the name reads them all. */
    String sharingKey() {
        return String.join(
                " ", dbms, receipt.table(), Integer.toString(receipt.batch().member()), policy, options, extension);
    }

    static boolean isGzip(String name) {
        return name.endsWith(GZIP);
    }

    /** A long source gives way to the policy, without which the file would not load. */
    String text() {
        int freeBytes = freeBytes();
        String policySection = section(policy, freeBytes - 1);
        return join(section(receipt.source(), freeBytes - policySection.length()), policySection);
    }

    /** The room for the source and the policy. */
    private int freeBytes() {
        return MAX_NAME_BYTES - join("", "").getBytes(StandardCharsets.UTF_8).length;
    }

    private String join(String sourceSection, String policySection) {
        return String.join(
                ".",
                dbms,
                receipt.table(),
                sourceSection,
                receipt.hash(),
                policySection + options,
                Integer.toString(receipt.batch().member()),
                Long.toString(receipt.batch().id()),
                STAMP_FORMAT.format(Timestamps.instant(receipt.fileTimeMicros())),
                extension);
    }

    /** Makes client-supplied text safe as one section. */
    private static String section(String text, int maxLength) {
        String safe = UNSAFE_CHARACTER.matcher(text).replaceAll("_");
        return safe.isEmpty() ? IngestRequest.NONE : safe.substring(0, Math.min(Math.max(1, maxLength), safe.length()));
    }
}
