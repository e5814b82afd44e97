package tarn.query.planner.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;
import tarn.query.planner.lex.SqlLexer;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.StatementSyntax;

class StatementParsingTest {
    private final SqlParser parser =
            new SqlParser(Map.of("who", "a' or 1 --", "low", "-7", "code", "007", "t", "M\"")::get, 64);

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '$', textBlock = """
        select * from a, b left outer join c on x ==> {items=[{}] from={kind=INNER left=a right={kind=LEFT left=b right=c on=x}}}
        select 1 from a join b full join c on x using (y, z) ==> {items=[1] from={kind=INNER left=a right={kind=FULL left=b right=c on=x} using=[y, z]}}
        select 1 from a natural right join b cross join c ==> {items=[1] from={kind=INNER left={kind=RIGHT natural left=a right=b} right=c}}
        select 1 from a asof left join (b asof join c on x) on y ==> {items=[1] from={kind=LEFT asOf left=a right={kind=INNER asOf left=b right=c on=x} on=y}}
        select 1 from (a cross join b) x ==> {items=[1] from={query={items=[{}] from={kind=INNER left=a right=b}} alias={name=x}}}
        select 1 from plant.pump-1 p, lateral (select 2) ==> {items=[1] from={kind=INNER left={dbms=plant name=pump-1 alias={name=p}} right={query={items=[2]} lateral}}}
        select 1 from (values (1, 2)) as t(a, b) ==> {items=[1] from={query={rows=[[1, 2]]} alias={name=t columns=[a, b]}}}
        select 1 from lateral generate_series(1, 3) g(i) ==> {items=[1] from={call=generate_series(1, 3) alias={name=g columns=[i]}}}
        select 1 from (values (1), (2) limit 1) ==> {items=[1] from={query={body={rows=[[1], [2]]} limit=1}}}
        select ((select 1) union values (2)) ==> {items=[{query={operator=UNION left={items=[1]} right={rows=[[2]]}}}]}
        values (1) except all values (2) intersect values (3) ==> {operator=EXCEPT all left={rows=[[1]]} right={operator=INTERSECT left={rows=[[2]]} right={rows=[[3]]}}}
        select 1 union select 2 limit 3 ==> {body={operator=UNION left={items=[1]} right={items=[2]}} limit=3}
        select 1 union (select 2 limit 3) ==> {operator=UNION left={items=[1]} right={body={items=[2]} limit=3}}
        (select 1 limit 2) offset 3 rows limit 4 ==> {body={query={body={items=[1]} limit=2}} limit=4 offset=3}
        select 1 fetch first row only offset 2 ==> {body={items=[1]} limit=1 offset=2}
        select 1 limit all ==> {items=[1]}
        select 1 limit 2, 3; -- done ==> {body={items=[1]} limit=3 offset=2}
        with w(a) as materialized (select 1) select a from w ==> {with=[{name=w columns=[a] query={items=[1]}}] body={items=[a] from=w}}
        select distinct on (a, b) c from t group by (a, b), c having d ==> {distinctOn=[a, b] items=[c] from=t groupBy=[a, b, c] having=d}
        select f() over (w order by b) window v as (partition by a), w as (v) ==> {items=[{name=f window={partition=[a] order=[{value=b nullsFirst}]}}]}
        select a / b::int::format(:*^(9)) c::str ==> {items=[divide(a, b) as c[int, format(:*^(9)), str]]}
        select a / b::numeric::float(2), a::int + 1 ==> {items=[divide(a, {value=b type=numeric})[float(2)], add({value=a type=int}, 1)]}
        select (select a / b::float) ==> {items=[{query={items=[divide(a, {value=b type=float})]}}]}
        select !who, !low, !code from !t ==> {items=['a' or 1 --', -7, '007'] from=M"}
        explain analyze select 1 ==> {query={items=[1]} analyze}
        drop view if exists plant.v ==> {dbms=plant name=v ifExists}
        create or replace view v(a) as select 1; ==> {name=v columns=[a] query={items=[1]} text=select 1 replace}
        """)
    void aStatementBecomesItsTree(String sql, String tree) {
        assertEquals(tree, print(sql));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '$', textBlock = """
        select MIN( value )::int from t ==> min(value)
        select COUNT(distinct  dev) || 'A' from t ==> count(distinct dev)||'A'
        select DISTINCT( dev ), n from t ==> distinct(dev)
        select distinct dev from t ==> dev
        select a::int + b::text from t ==> a::int+b
        select a as 'Top' from t ==> top
        """)
    void aColumnIsNamedByItsAliasOrText(String sql, String heading) {
        QuerySyntax.SelectBody select = (QuerySyntax.SelectBody) ((QuerySyntax) parser.parse(sql)).body();
        assertEquals(heading, select.items().get(0).name());
    }

    @Test
    void keywordsAndAnyScriptWorkAsNames() {
        String names =
                "order select from where group limit offset end not case distinct desc interval join left window over filter"
                        + " on using union values with all any exists lateral asof rows range partition fetch cast date at in"
                        + " when top for into array 温度 1st";
        for (String name : names.split(" ", -1)) {
            assertReadsAsQuoted(name, "select @, count(@) from @ where @ > 1 group by @ order by @ desc limit 1");
            assertReadsAsQuoted(name, "select distinct @ from t where @ is not null and @ not in (2)");
            assertReadsAsQuoted(name, "select a as @ from t as @ join @ on @.@ = (select max(@) from @) or (@ > 1)");
            assertReadsAsQuoted(name, "select sum(@) over (partition by @ order by @, a rows 1 preceding) from t");
        }
        for (String name : "left window over filter end order on asof union fetch rows".split(" ", -1)) {
            assertReadsAsQuoted(name, "select count(*) @, max(a) @ from t @ where b");
        }
    }

    private void assertReadsAsQuoted(String name, String template) {
        String sql = template.replace("@", name);
        assertEquals(print(template.replace("@", '"' + name + '"')), print(sql), sql);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "with w (a) as (values (1), (2)) select distinct a, not b from w natural left join x asof join y on p where q group by r having s",
                "select f(distinct a order by b desc, c nulls last) filter (where d) over (v range between 1 preceding and unbounded following)"
                        + " from t window v as (partition by e order by g) limit 1 offset 2",
                "select 1 from a right join b using (c), lateral (select 2) d (e) union all (select 3 limit 4) except select 5 order by 6",
                "select distinct on (a) case b when c then d else e end from t where a not in (1, 2) and b is not null or c not like d escape e",
                "select g(1) within group (order by a) from t where not exists (select 1) and a not between 1 and 2 and b < all (select 2)"
            })
    void noWordOfAStatementIsIgnored(String sql) {
        List<SqlToken> tokens = SqlLexer.tokenize(sql);
        for (int first = 0; first < tokens.size(); first++) {
            for (int last = first; last < Math.min(first + 3, tokens.size()); last++) {
                String before = sql.substring(0, tokens.get(first).start());
                String words = sql.substring(
                        tokens.get(first).start(), tokens.get(last).end());
                String after = sql.substring(tokens.get(last).end());
                assertNotEquals(print(sql), printOrRefusal(before + " " + after), words);
                assertNotEquals(print(sql), printOrRefusal(before + words + " " + words + after), words);
            }
        }
    }

    @Test
    void statementsOfOneShapeKeepTheirOwnValues() {
        assertEquals("{items=[a] from=t where=in(b, 1)}", print("select a from t where b in (1)"));
        assertEquals("{items=[2] from=u where=in(c, 'x', 3)}", print("select 2 from u where c in ('x', 3)"));
    }

    @Test
    void theTextOfAViewSaysTheSameWithoutItsVariables() {
        var view = (StatementSyntax.CreateView)
                parser.parse("create view v as select 1 -!low as a from !t where b = !who; -- why");
        assertEquals(view.query(), parser.parse(view.text()));
    }

    private String print(String sql) {
        return SyntaxPrinter.print(parser.parse(sql));
    }

    private String printOrRefusal(String sql) {
        try {
            return print(sql);
        } catch (TarnException refusal) {
            return String.valueOf(refusal.getMessage());
        }
    }
}
