package tarn.csv;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;

/** The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class CsvFuzzTest {
    private static final List<String> PARTS = List.of(
            "\"", "\"", ",", ",", ";", "\t", "\n", "\n", "\r", " ", "1", "234", ".", "a", "time", "#", "=", "Total",
            "10:00", "sep=;");

    /** Any text is read or refused, and never costs the sound rows that stand above it. */
    @ValueSource(
            strings = {
                "Line 3 export\r\n\r\nTime;Oil Temp;Note\r\n01.03.2026 10:00;21,5;\"a;b\"\r\n13.03.2026 10:00;22;\r\n;;\r\n",
                "sep=,\nDate,Time,,v,v\n,,,°C,bar\n2026-03-01,10:00, \"x\ny\" ,\"1,234.5\",=\"007\"\nTotal,,,1,2\n",
                "a\tb\r1\t\"open\r2\t1.234\r"
            })
    @FuzzTest(maxDuration = "30s")
    void anyText(@Nullable String input) throws IOException {
        String text = Objects.requireNonNullElse(input, "");
        try {
            new CsvDecoder().continues(DecodedFile.input(text), "time,v\n");
            DecodedFile.of(text);
        } catch (TarnException refusal) {
            assertTrue(refusal.code().httpStatus() < 500, refusal.getMessage());
        }
        if (text.length() < 1_000) {
            DecodedFile below = DecodedFile.of("time,v\n10:00,5\n" + text, "separator=,", "decimal=.", "header_line=1");
            assertEquals(Map.of("time", "10:00", "v", "5"), below.rows.get(0));
        }
    }

    /** What FastCSV's writer saves comes back, whatever a cell holds and whichever separator is to be found. */
    @ValueSource(strings = {"a,b;c\td", "two\r\nlines \"quoted\"", "\",\"\n\"", "time"})
    @FuzzTest(maxDuration = "30s")
    void anyCell(@Nullable String input) throws IOException {
        String note = "<" + Objects.requireNonNullElse(input, "") + ">";
        for (char separator : ",;\t".toCharArray()) {
            StringWriter text = new StringWriter();
            List<Map<String, String>> rows = new ArrayList<>();
            try (CsvWriter writer = CsvWriter.builder()
                    .fieldSeparator(separator)
                    .quoteStrategy(note.length() % 2 == 0 ? QuoteStrategies.ALWAYS : QuoteStrategies.REQUIRED)
                    .build(text)) {
                writer.writeRecord("time", "note", "v");
                for (int row = 0; row < 3; row++) {
                    writer.writeRecord("10:0" + row, note, row + ".5");
                    rows.add(Map.of("time", "10:0" + row, "note", note, "v", row + ".5"));
                }
            }
            assertEquals(rows, DecodedFile.of(text.toString()).rows, text::toString);
        }
    }

    @Test
    void seededJumblesOfSyntax() throws IOException {
        Random random = new Random(15);
        for (int round = 0; round < 1_500; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(25), 0, PARTS.size()).forEach(part -> text.append(PARTS.get(part)));
            anyText(text.toString());
            anyCell(text.toString());
        }
    }
}
