package tarn.operator.archive;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.operator.batch.BatchReceipts;

class ArchiveFileNameTest {
    @Test
    void optionsAddNoSectionAndPrintedRowsAreJson() {
        List<String> names = ArchiveFileName.candidates("plant", receipt("gate", ",separator=%3B"))
                .map(ArchiveFileName::text)
                .toList();
        assertEquals(
                List.of(
                        "plant.t.gate.ab12.uplink,separator=%3B.5.12.260301100000.csv.gz",
                        "plant.t.gate.ab12.0,separator=%3B.5.12.260301100000.csv.gz",
                        "plant.t.gate.ab12.0.5.12.260301100000.json.gz"),
                names);
        names.forEach(name -> assertEquals(Optional.of(1_772_359_200_000_000L), ArchiveFileName.microsOf(name)));
    }

    @Test
    void theSourceIsCutToFitButThePolicyAndOptionsNever() {
        String options = ",time_format=" + "x".repeat(150);
        String name = ArchiveFileName.ofReceived("plant", receipt("s".repeat(200), options), "uplink")
                .orElseThrow()
                .text();
        assertEquals(255, name.length());
        assertTrue(name.contains(".uplink" + options + "."), name);
        assertEquals(Optional.empty(), ArchiveFileName.ofReceived("plant", receipt("0", options + options), "uplink"));
    }

    private static Receipt receipt(String source, String options) {
        Map<String, String> notes =
                Map.of(BatchReceipts.ARCHIVE_NOTE, "csv.gz", BatchReceipts.ARCHIVE_OPTIONS_NOTE, options);
        return new Receipt(new BatchId(5, 12), "t", source, "ab12", "uplink", 1_772_359_200_000_000L, 1, 1, notes);
    }
}
