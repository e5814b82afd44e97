package tarn.query.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The inputs that every build gives to {@link SqlFuzzTest}: valid ones, and repeatable mutations of each. */
final class SqlFuzzSeeds {
    static final List<String> COMMAND_LINES = List.of(
            "plant format=table and timezone=et and include=(m) and extend=(@port.int as p, +a) and max_time=60 \"select * from m;\"",
            "plant select increments(minute, 5, timestamp) as t, avg(value)::float(2) from m where timestamp > now() -3d group by dev",
            "plant select distinct case when n in (1, 2) then 'a''b' end from m t where not t.dev like '%a' order by 1 desc limit 2, 1",
            "plant select count(distinct(n)) from m /* c */ where period(hour, 1, date('now', '-1 day'), timestamp, and ok) having 1",
            "plant select * from m",
            "plant format = json and stat = true 'select dev, q from m order by q offset 1'",
            "plant format=json:output and nodes=all and committed=true \"select \\\"dev\\\", `n` from plant.m limit 2\" ;",
            "plant subset=true and timeout=30 and extend=(@ip, @table_name, +node_name as site) select max(value) from m -- done",
            "plant timezone=Asia/Tokyo select timestamp, date(timestamp), ok from m where timestamp < '2026-03-01T20:00:00+09:00'");

    static final List<String> CAST_CHAINS = List.of(
            "float(%2)::ljust(9)::rjust(3)::lstrip",
            "int::format(:*>+#012,.3e)",
            "format(':x')::replace('a' by b)",
            "timezone(et)::datetime('%-d %b %Y %U %s')",
            "timediff('2026-03-01')",
            "function(round([n] ** 2 // 3 % 7, 1) if [dev] != 'a' and not 1 < [value] else str(min([x], [timestamp])))",
            "str::rstrip::format(:_^12.3s)",
            "float(0)::format(:08_.1%)",
            "datetime(%G-W%V-%u %r %Z)",
            "function('len([dev]) + abs([n]) / sqrt(2) or none')");

    /** Spaces separate the words, and these words are the fuzzer's whole vocabulary. */
    static final List<String> STATEMENTS = """
        select * from m
        select n , dev from m where n > 1 and dev <> 'a' or not ok
        select distinct dev from m order by dev desc nulls last
        select distinct ok , n % 2 from m
        select dev , count( * ) , sum( n ) , avg( value ) from m group by dev
        select ok , min( dev ) , max( q ) , range( timestamp ) from m group by 1
        select count( distinct n ) , stddev( value ) , first( n ) , last( dev ) from m
        select dev , sum( value ) as x from m group by dev having x > 0 order by x
        select distinct count( * ) from m group by dev
        select n from m order by n desc limit 2 offset 1
        select value / n , n / 2 , - n * 2.5 , abs( value - 1 ) from m
        select round( avg( value * n ) , 1 ) from m where value between 0 and 2.5
        select upper( dev ) || '7' , coalesce( q , value , 0 ) , nullif( n , 1 ) from m
        select case when n >= 2 then 'a' when ok then dev else null end as x , count( * ) from m group by x
        select sum( case dev when 'a' then n else 0 end ) from m
        select dev from m where dev like 'a' escape '7' or n in ( 0 , 2 , null )
        select m . n from m where ( n < 2 ) is not true and value is not null
        select q , count( q ) from m where q > 1 or q = '7' group by q
        select increments( hour , 1 , timestamp ) as x , count( * ) , max( value ) from m
        select increments( month , 2 , timestamp ) , dev , last( value ) from m group by dev
        select increments( timestamp , 2 ) as x , sum( n ) from m where timestamp >= '2026-03-01' and timestamp < '2026-03-01' + 3d
        select n from m where period( hour , 1 , '2026-03-01' , timestamp )
        select avg( value ) from m where period( year , 1 , '2026-03-01' + 3d , timestamp , and dev = 'a' )
        select date( timestamp ) , count( * ) from m where timestamp > timestamp( '2026-03-01' , '-1year' ) group by 1
        select timestamp + interval 1 hour , timestamp - '2026-03-01' from m where timestamp > '0001-01-01'
        select timestamp ::timediff from m where timestamp <> now() ;
        select max( value ) ::int , min( n ) ::str , min( timestamp ) ::datetime(%c) from m
        select n from m where n < 9223372036854775807 and value < 1e308 order by 1 asc nulls first
        """.lines().toList();

    private static final List<String> VOCABULARY =
            STATEMENTS.stream().flatMap(SqlFuzzSeeds::words).distinct().toList();

    /** A word that is replaced by another of its class often leaves a valid statement. */
    private static final List<List<String>> WORD_CLASSES = Stream.of(
                    "n value dev timestamp ok q null 0 1 2 2.5 'a' '7' '2026-03-01'",
                    "count( sum( avg( min( max( range( stddev( first( last(",
                    "+ - * / % || = <> < > >= and or like",
                    "hour month year")
            .map(line -> words(line).toList())
            .toList();

    private static final int MUTATIONS_PER_SEED = 20;

    private SqlFuzzSeeds() {}

    static Stream<String> commandLines() {
        return withCharacterMutations(COMMAND_LINES);
    }

    static Stream<String> castChains() {
        return withCharacterMutations(CAST_CHAINS);
    }

    static Stream<String> encodedStatements() {
        Random random = new Random(7);
        List<String> inputs = new ArrayList<>(STATEMENTS);
        for (String statement : STATEMENTS) {
            for (int i = 0; i < MUTATIONS_PER_SEED; i++) {
                inputs.add(words(statement)
                        .map(word -> random.nextInt(4) == 0 ? wordOfSameClass(word, random) : word)
                        .collect(Collectors.joining(" ")));
            }
        }
        Stream<String> damaged = withCharacterMutations(
                STATEMENTS.stream().map(SqlFuzzSeeds::encode).toList());
        return Stream.concat(inputs.stream().map(SqlFuzzSeeds::encode), damaged).distinct();
    }

    /** One character for each word. */
    static String encode(String statement) {
        return words(statement)
                .map(word -> Character.toString('0' + VOCABULARY.indexOf(word)))
                .collect(Collectors.joining());
    }

    static String decode(String encoded) {
        return encoded.chars()
                .mapToObj(c -> VOCABULARY.get(Math.floorMod(c - '0', VOCABULARY.size())))
                .collect(Collectors.joining(" "));
    }

    private static String wordOfSameClass(String word, Random random) {
        List<String> choices = WORD_CLASSES.stream()
                .filter(words -> words.contains(word))
                .findFirst()
                .orElse(List.of(word));
        return choices.get(random.nextInt(choices.size()));
    }

    /** The seeds, and copies in which one character is deleted, or replaced by another of the same seed. */
    private static Stream<String> withCharacterMutations(List<String> seeds) {
        Random random = new Random(7);
        List<String> inputs = new ArrayList<>(seeds);
        for (String seed : seeds) {
            for (int i = 0; i < MUTATIONS_PER_SEED / 2; i++) {
                int index = random.nextInt(seed.length());
                String replacement =
                        random.nextBoolean() ? "" : String.valueOf(seed.charAt(random.nextInt(seed.length())));
                inputs.add(seed.substring(0, index) + replacement + seed.substring(index + 1));
            }
        }
        return inputs.stream().distinct();
    }

    private static Stream<String> words(String text) {
        return Stream.of(text.split(" ", -1));
    }
}
