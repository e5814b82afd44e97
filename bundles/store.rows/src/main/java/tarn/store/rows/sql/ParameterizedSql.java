package tarn.store.rows.sql;

import java.util.List;

/** A statement, or part of one, and the floats for its numbered parameters. */
public record ParameterizedSql(String text, List<Double> parameters) {}
