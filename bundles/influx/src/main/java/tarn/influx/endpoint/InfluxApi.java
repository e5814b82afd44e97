package tarn.influx.endpoint;

import java.util.Arrays;
import tarn.influx.decode.TimePrecision;

/** The versions of InfluxDB's write endpoint. */
enum InfluxApi {
    V1("/write", "db", TimePrecision.UNSTATED),
    V2("/api/v2/write", "bucket", TimePrecision.UNSTATED),
    V3("/api/v3/write_lp", "db", TimePrecision.AUTO);

    final String path;
    final String databaseParameter;
    final TimePrecision defaultPrecision;

    InfluxApi(String path, String databaseParameter, TimePrecision defaultPrecision) {
        this.path = path;
        this.databaseParameter = databaseParameter;
        this.defaultPrecision = defaultPrecision;
    }

    static InfluxApi at(String path) {
        return Arrays.stream(values())
                .filter(api -> api.path.equals(path))
                .findFirst()
                .orElseThrow();
    }
}
