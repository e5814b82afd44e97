package tarn.databases.retention;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.kit.units.RetentionPeriod;

/** A table's {@code retention} setting, with the stamp of the change that set it and the column that it goes by. */
record RetentionRule(String dbms, String table, String column, String value, String stamp) {
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);

    static Optional<RetentionRule> of(String dbms, String table, Schema schema) {
        TableProperties properties = schema.properties();
        return properties
                .setting(TableSettings.RETENTION)
                .map(value -> new RetentionRule(
                        dbms,
                        table,
                        schema.timeColumn(),
                        value,
                        properties
                                .settingStamp(TableSettings.RETENTION)
                                .orElseThrow()
                                .toString()));
    }

    String key() {
        return dbms + "." + table;
    }

    /** @throws TarnException if the value, which may come from a user's policy, is no period */
    RetentionPeriod period() {
        return RetentionPeriod.parse(value);
    }

    /** How often the cut-off moves. Each move rewrites the oldest chunk, so it is a hundredth of the period. */
    Duration interval() {
        Duration share = period().length().dividedBy(100);
        return Collections.max(List.of(SHORTEST_INTERVAL, Collections.min(List.of(share, LONGEST_INTERVAL))));
    }
}
