package tarn.api.sql;

import java.util.List;
import java.util.OptionalLong;

/**
 * Changes to a query that someone else wrote, such as a dashboard's time range. They are made to its syntax.
 *
 * @param table the main table, in the query's database. If the query does not name it, it takes the place of the
 *     query's {@linkplain QueryPlanner#firstTable first table}.
 * @param conditions SQL on the main table's columns, which holds at every mention of that table
 * @param increments the call that an {@code increments()} without arguments stands for; empty if there is none
 * @param limit in place of the query's own
 */
public record QueryAdjustments(String table, List<String> conditions, String increments, OptionalLong limit) {}
