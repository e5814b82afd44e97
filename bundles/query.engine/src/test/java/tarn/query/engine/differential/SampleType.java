package tarn.query.engine.differential;

/** The types of sample values. Tests of whole nodes use them too, and have none of Tarn's classes. */
enum SampleType {
    INT("bigint"),
    FLOAT("double"),
    TEXT("text"),
    TIMESTAMP("timestamp"),
    BOOL("boolean");

    private final String sqlName;

    SampleType(String sqlName) {
        this.sqlName = sqlName;
    }

    String sqlName() {
        return sqlName;
    }
}
