package tarn.store.rows.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.jdbc.SqlSession;

/**
 * A user's database object that depends on a column, directly or through views, with the statements that drop and
 * recreate it. The statements are read before anything changes, so they use the column's original name.
 *
 * @param followsType whether ALTER TYPE rebuilds the object automatically
 * @param dependents the objects that depend on this one
 */
record PostgresDependentObject(
        String description,
        boolean followsType,
        List<String> drop,
        List<String> create,
        List<PostgresDependentObject> dependents) {
    /** A view's dependencies are recorded on its rewrite rule, so this reports the view in place of that rule. */
    private static final String DIRECT_DEPENDENTS = """
            SELECT DISTINCT CASE WHEN r.oid IS NULL THEN classid ELSE 'pg_class'::regclass END::regclass::text,
                coalesce(r.ev_class, objid)::bigint
            FROM pg_depend LEFT JOIN pg_rewrite r
                ON classid = 'pg_rewrite'::regclass AND r.oid = objid AND r.rulename = '_RETURN'
            WHERE refclassid = ?::regclass AND refobjid = ?::oid AND ? IN (0, refobjsubid) ORDER BY 2
            """;

    private static final String GRANTS = """
            SELECT format('GRANT %%s %%s ON %s TO %%s %%s', privilege_type, %s, %s,
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) FROM aclexplode(%s)""";

    /** A materialized view is refreshed after its owner is restored, because its query runs as that owner. */
    private static final String VIEW = """
            SELECT false, ARRAY[format('DROP %%s %%s', kind, name)],
                ARRAY[format('CREATE %%s %%s %%s AS %%s %%s', kind, name, 'WITH (' || array_to_string(reloptions, ', ') || ')',
                        rtrim(pg_get_viewdef(c.oid), ';'), CASE relkind WHEN 'm' THEN 'WITH NO DATA' END),
                    format('ALTER %%s %%s OWNER TO %%s', kind, name, relowner::regrole),
                    CASE WHEN relkind = 'm' AND relispopulated THEN 'REFRESH MATERIALIZED VIEW ' || name END]
                || ARRAY(%s)
                || ARRAY(SELECT g.* FROM pg_attribute, LATERAL (%s) g WHERE attrelid = c.oid)
                || ARRAY(SELECT format('COMMENT ON COLUMN %%s.%%I IS %%L', name, attname, description)
                    FROM pg_description JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid
                    WHERE objoid = c.oid AND classoid = 'pg_class'::regclass)
            FROM pg_class c, LATERAL (SELECT c.oid::regclass::text AS name,
                CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind) AS words
            WHERE c.oid = it AND relkind IN ('v', 'm')
            """.formatted(
                    GRANTS.formatted("%s", "''", "name", "relacl"),
                    GRANTS.formatted("%s", "format('(%I)', attname)", "name", "attacl"));

    private static final String INDEX = """
            SELECT true, ARRAY['DROP INDEX ' || it::regclass], ARRAY[pg_get_indexdef(it)]
            FROM pg_class WHERE oid = it AND relkind = 'i' AND relnamespace <> 'pg_toast'::regnamespace
            """;

    /**
     * For each system catalog, a query that returns {@code followsType}, {@code drop} and {@code create} for the object
     * whose oid is {@code it}.
     */
    private static final Map<String, String> STATEMENTS = Map.of(
            "pg_class",
            VIEW + " UNION ALL " + INDEX,
            "pg_rewrite",
            """
            SELECT false, ARRAY[format('DROP RULE %I ON %s', rulename, ev_class::regclass)], ARRAY[pg_get_ruledef(it)]
            FROM pg_rewrite WHERE oid = it""",
            "pg_trigger",
            """
            SELECT false, ARRAY[format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass)],
                ARRAY[pg_get_triggerdef(it), format('ALTER TABLE %s ', tgrelid::regclass) || CASE tgenabled
                    WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' WHEN 'A' THEN 'ENABLE ALWAYS' END
                    || format(' TRIGGER %I', tgname)]
            FROM pg_trigger WHERE oid = it AND NOT tgisinternal""",
            "pg_policy",
            """
            SELECT false, ARRAY[format('DROP POLICY %I ON %s', polname, polrelid::regclass)],
                ARRAY[format('CREATE POLICY %I ON %s AS %s FOR %s TO %s %s %s', polname, polrelid::regclass, permissive, cmd,
                    (SELECT string_agg(quote_ident(role), ', ') FROM unnest(roles) role),
                    'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')')]
            FROM pg_policy JOIN pg_policies
                ON policyname = polname AND format('%I.%I', schemaname, tablename)::regclass = polrelid
            WHERE oid = it""",
            "pg_proc",
            """
            SELECT false, ARRAY['DROP ROUTINE ' || it::regprocedure],
                ARRAY[pg_get_functiondef(it), format('ALTER ROUTINE %%s OWNER TO %%s', it::regprocedure, proowner::regrole),
                    CASE WHEN proacl IS NOT NULL THEN format('REVOKE ALL ON ROUTINE %%s FROM PUBLIC', it::regprocedure) END]
                || ARRAY(%s)
            FROM pg_proc WHERE oid = it AND prokind IN ('f', 'p')""".formatted(GRANTS.formatted("ROUTINE %s", "''", "it::regprocedure", "proacl")),
            "pg_constraint",
            """
            SELECT true, ARRAY[format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)],
                ARRAY[format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(it))]
            FROM pg_constraint WHERE oid = it AND conislocal""",
            "pg_statistic_ext",
            """
            SELECT true, ARRAY[format('DROP STATISTICS %s.%I', stxnamespace::regnamespace, stxname)],
                ARRAY[pg_get_statisticsobjdef(it)]
            FROM pg_statistic_ext WHERE oid = it""",
            "pg_attrdef",
            """
            SELECT true, ARRAY[]::text[], ARRAY[format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s',
                adrelid::regclass, attname, pg_get_expr(adbin, adrelid))]
            FROM pg_attrdef d JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum JOIN pg_class c ON c.oid = adrelid
            WHERE d.oid = it AND relkind = 'v'""");

    private static final String COMMENT = """
            SELECT format('COMMENT ON %s %s IS %L', replace(replace(type, 'table constraint', 'constraint'), ' object', ''),
                identity, description)
            FROM pg_description, pg_identify_object(classoid, objoid, 0)
            WHERE classoid = ?::regclass AND objoid = ?::oid AND objsubid = 0
            """;

    private record CatalogAddress(String catalog, long oid) {}

    /** The objects that depend directly on a column of the given relations. */
    static List<PostgresDependentObject> onColumn(SqlSession session, List<String> relations, String column)
            throws SQLException {
        Map<CatalogAddress, PostgresDependentObject> visited = new HashMap<>();
        List<PostgresDependentObject> direct = new ArrayList<>();
        for (String relation : relations) {
            for (long[] attribute : session.queryList(
                    "SELECT attrelid::bigint, attnum FROM pg_attribute WHERE attrelid = to_regclass(?) AND attname = ?",
                    row -> new long[] {row.getLong(1), row.getLong(2)},
                    PostgresDialect.relation(relation),
                    column)) {
                direct.addAll(
                        dependentsOf(session, new CatalogAddress("pg_class", attribute[0]), attribute[1], visited));
            }
        }
        return direct;
    }

    /** The objects and all their dependents, each listed once and before anything that it depends on. */
    static List<PostgresDependentObject> inDropOrder(List<PostgresDependentObject> objects) {
        List<PostgresDependentObject> ordered = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        objects.forEach(object -> object.addTo(ordered, seen));
        return ordered;
    }

    private void addTo(List<PostgresDependentObject> ordered, Set<String> seen) {
        if (seen.add(description)) {
            dependents.forEach(dependent -> dependent.addTo(ordered, seen));
            ordered.add(this);
        }
    }

    private static List<PostgresDependentObject> dependentsOf(
            SqlSession session, CatalogAddress base, long column, Map<CatalogAddress, PostgresDependentObject> visited)
            throws SQLException {
        List<PostgresDependentObject> found = new ArrayList<>();
        for (CatalogAddress address : session.queryList(
                DIRECT_DEPENDENTS,
                row -> new CatalogAddress(row.getString(1), row.getLong(2)),
                base.catalog(),
                base.oid(),
                column)) {
            if (!address.equals(base)) {
                PostgresDependentObject seen = visited.get(address);
                found.add(seen != null ? seen : read(session, address, visited));
            }
        }
        return found;
    }

    /** An object of an unsupported kind gets no statements. It is dropped with its parent, or makes the change fail. */
    private static PostgresDependentObject read(
            SqlSession session, CatalogAddress address, Map<CatalogAddress, PostgresDependentObject> visited)
            throws SQLException {
        String description = session.queryFirst(
                        "SELECT pg_describe_object(?::regclass, ?::oid, 0)",
                        row -> row.getString(1),
                        address.catalog(),
                        address.oid())
                .orElseThrow();
        PostgresDependentObject object =
                new PostgresDependentObject(description, true, List.of(), List.of(), new ArrayList<>());
        String query = STATEMENTS.get(address.catalog());
        if (query != null) {
            object = session.queryFirst(
                            "SELECT s.* FROM (SELECT ?::oid AS it) AS object, LATERAL (" + query + ") AS s",
                            row -> new PostgresDependentObject(
                                    description,
                                    row.getBoolean(1),
                                    readTextArray(row, 2),
                                    readTextArray(row, 3),
                                    new ArrayList<>()),
                            address.oid())
                    .orElse(object);
        }
        if (!object.create().isEmpty()) {
            object.create()
                    .addAll(session.queryList(COMMENT, row -> row.getString(1), address.catalog(), address.oid()));
        }
        visited.put(address, object);
        object.dependents().addAll(dependentsOf(session, address, 0, visited));
        return object;
    }

    private static List<String> readTextArray(ResultSet row, int column) throws SQLException {
        return Arrays.stream((Object[]) row.getArray(column).getArray())
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
