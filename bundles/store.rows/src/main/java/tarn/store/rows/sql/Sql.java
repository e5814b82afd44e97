package tarn.store.rows.sql;

import java.util.List;

/** A statement, or part of one, and the floats for its numbered parameters. */
public record Sql(String text, List<Double> parameters) {}
