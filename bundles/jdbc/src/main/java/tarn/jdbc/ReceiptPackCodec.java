package tarn.jdbc;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/**
 * Encodes the receipts of a pack. Hashes do not compress, so they are kept apart as bytes. The rest is deflated field
 * by field, with numbers as differences from the receipt before.
 */
final class ReceiptPackCodec {
    private static final int HASH_BYTES = 16;
    private static final int NUMBER_FIELDS = 5;
    private static final int MAX_NUMBER_DIGITS = 18;
    private static final HexFormat HEX = HexFormat.of();
    private static final int TEXT = 0;
    private static final int NUMBER = 1;
    private static final int HASH = 2;

    private ReceiptPackCodec() {}

    static byte[] encode(List<Receipt.Change> receipts) {
        ByteWriter fields = new ByteWriter();
        List<long[]> numbers =
                receipts.stream().map(ReceiptPackCodec::numbersOf).toList();
        for (int field = 0; field < NUMBER_FIELDS; field++) {
            long previous = 0;
            for (long[] each : numbers) {
                fields.writeSigned(each[field] - previous);
                previous = each[field];
            }
        }
        ByteWriter hashes = new ByteWriter();
        Map<String, Long> previousNotes = new HashMap<>();
        for (Receipt.Change change : receipts) {
            Receipt receipt = change.receipt();
            fields.writeText(receipt.source());
            fields.writeText(receipt.instructions());
            writeHashOrText(fields, hashes, receipt.hash());
            fields.writeUnsigned(receipt.notes().size());
            new TreeMap<>(receipt.notes()).forEach((name, value) -> {
                fields.writeText(name);
                if (isNumber(value)) {
                    long number = Long.parseLong(value);
                    fields.writeByte(NUMBER);
                    fields.writeSigned(number - previousNotes.getOrDefault(name, 0L));
                    previousNotes.put(name, number);
                } else {
                    writeHashOrText(fields, hashes, value);
                }
            });
        }
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(hashes.size());
        out.writeBytes(hashes.toArray(), 0, hashes.size());
        byte[] deflated = deflate(fields.toArray());
        out.writeBytes(deflated, 0, deflated.length);
        return out.toArray();
    }

    /** The bytes must have passed their checksum. */
    static List<Receipt.Change> decode(ReceiptPackHeader header, byte[] bytes) {
        ByteReader hashes = new ByteReader(bytes, 0);
        int hashBytes = hashes.readCount();
        ByteReader fields = new ByteReader(inflate(bytes, hashes.position() + hashBytes), 0);
        long[][] numbers = new long[(int) header.totals().batches()][NUMBER_FIELDS];
        for (int field = 0; field < NUMBER_FIELDS; field++) {
            long value = 0;
            for (long[] each : numbers) {
                value += fields.readSigned();
                each[field] = value;
            }
        }
        List<Receipt.Change> receipts = new ArrayList<>();
        Map<String, Long> previousNotes = new HashMap<>();
        for (long[] each : numbers) {
            String source = fields.readText();
            String instructions = fields.readText();
            String hash = readHashOrText(fields.readByte(), fields, hashes);
            Map<String, String> notes = new HashMap<>();
            for (int left = fields.readCount(); left > 0; left--) {
                String name = fields.readText();
                int kind = fields.readByte();
                notes.put(
                        name,
                        kind == NUMBER
                                ? previousNotes
                                        .merge(name, fields.readSigned(), Long::sum)
                                        .toString()
                                : readHashOrText(kind, fields, hashes));
            }
            BatchId batch = new BatchId(header.member(), each[1]);
            receipts.add(new Receipt.Change(
                    each[0],
                    new Receipt(batch, header.table(), source, hash, instructions, each[4], each[2], each[3], notes)));
        }
        return receipts;
    }

    private static long[] numbersOf(Receipt.Change change) {
        Receipt receipt = change.receipt();
        return new long[] {
            change.sequence(), receipt.batch().id(), receipt.rows(), receipt.lastRowId(), receipt.fileTimeMicros()
        };
    }

    private static void writeHashOrText(ByteWriter fields, ByteWriter hashes, String value) {
        if (value.length() == 2 * HASH_BYTES && consistsOfDigits(value, true)) {
            fields.writeByte(HASH);
            hashes.writeBytes(HEX.parseHex(value), 0, HASH_BYTES);
        } else {
            fields.writeByte(TEXT);
            fields.writeText(value);
        }
    }

    private static String readHashOrText(int kind, ByteReader fields, ByteReader hashes) {
        if (kind == TEXT) {
            return fields.readText();
        }
        byte[] hash = new byte[HASH_BYTES];
        hashes.readBytes(hash, 0, HASH_BYTES);
        return HEX.formatHex(hash);
    }

    /** Whether a text is a number that is spelled the same when it is printed again. */
    private static boolean isNumber(String value) {
        return !value.isEmpty()
                && value.length() <= MAX_NUMBER_DIGITS
                && (value.length() == 1 || value.charAt(0) != '0')
                && consistsOfDigits(value, false);
    }

    private static boolean consistsOfDigits(String value, boolean hex) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if ((c < '0' || c > '9') && !(hex && c >= 'a' && c <= 'f')) {
                return false;
            }
        }
        return true;
    }

    private static byte[] deflate(byte[] bytes) {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(deflated)) {
            out.write(bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return deflated.toByteArray();
    }

    private static byte[] inflate(byte[] bytes, int from) {
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(bytes, from, bytes.length - from))) {
            return in.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
