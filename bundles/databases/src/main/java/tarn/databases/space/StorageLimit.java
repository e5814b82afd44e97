package tarn.databases.space;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.kit.Options;
import tarn.kit.units.QuantityFormat;

/**
 * How much of its disk a node may use.
 *
 * @param size the most that databases, archive and error files may take together
 * @param free the least that must stay free, as a size or a percentage
 */
record StorageLimit(Optional<String> size, Optional<String> free) {
    private static final String KIND = "storage";
    private static final String KEY = "limit";
    private static final String NONE = "none";
    private static final Pattern PERCENT = Pattern.compile("(\\d{1,2}(?:\\.\\d{1,3})?)\\s*%");

    static StorageLimit saved(Settings settings) {
        Map<String, String> saved = settings.find(KIND, KEY).orElse(Map.of());
        return new StorageLimit(Optional.ofNullable(saved.get("size")), Optional.ofNullable(saved.get("free")));
    }

    static StorageLimit parse(Options options) {
        if (options.list().isEmpty()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Give free = 10%, size = 20GB or both. To remove the limit, give size = none.");
        }
        StorageLimit limit = new StorageLimit(given(options, "size"), given(options, "free"));
        limit.size.filter(text -> !isSize(text)).ifPresent(text -> {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The option 'size' must be a size with its unit, such as 20GB, or none, not '" + text + "'.");
        });
        limit.free.filter(text -> !isSize(text) && percent(text) <= 0).ifPresent(text -> {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The option 'free' must be above 0% and below 100%, a size such as 2GB, or none, not '" + text
                            + "'.");
        });
        return limit;
    }

    void save(Settings settings) {
        Map<String, String> values = new TreeMap<>();
        size.ifPresent(text -> values.put("size", text));
        free.ifPresent(text -> values.put("free", text));
        if (values.isEmpty()) {
            settings.remove(KIND, KEY);
        } else {
            settings.put(KIND, KEY, values);
        }
    }

    boolean isSet() {
        return size.isPresent() || free.isPresent();
    }

    /** By how much so many bytes pass {@code size}; 0 if they do not. */
    long overSize(long usedBytes) {
        return size.map(text -> Math.max(0, usedBytes - bytes(text))).orElse(0L);
    }

    /** How much more must be free; 0 if enough is. A disk that takes no rows has too little, whatever the limit. */
    long underFree(StorageUsage usage) {
        return free.map(text -> percent(text) > 0 ? (long) (usage.diskBytes() * percent(text) / 100) : bytes(text))
                .map(wanted -> Math.max(usage.shortfall(), wanted - usage.freeBytes()))
                .orElse(0L);
    }

    private static Optional<String> given(Options options, String key) {
        return options.find(key).filter(text -> !text.equalsIgnoreCase(NONE));
    }

    /** A bare number is refused: read as bytes, {@code size = 20} would drop every reading. */
    private static boolean isSize(String text) {
        return bytes(text) > 0 && Character.isLetter(text.charAt(text.length() - 1));
    }

    private static long bytes(String text) {
        return QuantityFormat.parseBytes(text).orElse(0L);
    }

    private static double percent(String text) {
        Matcher percent = PERCENT.matcher(text);
        return percent.matches() ? Double.parseDouble(percent.group(1)) : 0;
    }
}
