package tarn.query.engine.differential;

import java.util.List;
import tarn.query.engine.differential.RandomQueries.RandomQuery;

/** A view of the sample tables, or of an earlier view. */
public record SampleView(String name, RandomQuery query) {
    public static final List<SampleView> ALL = List.of(
            of(
                    "lined",
                    "select r.timestamp as c0, line as c1, v as c2 from readings r left join assets using (dev)",
                    100,
                    SampleType.TIMESTAMP,
                    SampleType.TEXT,
                    SampleType.FLOAT),
            of(
                    "peaks",
                    "select c1 as c0, max(c2) as c1, count(*) as c2 from lined group by lined.c1",
                    3,
                    SampleType.TEXT,
                    SampleType.FLOAT,
                    SampleType.INT),
            of(
                    "latest",
                    "select dev as c0, n as c1 from meter order by timestamp desc limit 8",
                    8,
                    SampleType.TEXT,
                    SampleType.INT));

    private static SampleView of(String name, String select, long rows, SampleType... types) {
        return new SampleView(name, new RandomQuery(select, List.of(types), rows, false));
    }

    public String definition() {
        return "create view " + name + " as " + query.sql();
    }
}
