package tarn.csv;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Files are written with ~ for a line end and ` for a quote. */
class CsvDecoderTest {
    private static final String CLEAN =
            "[{time=2026-03-01 10:00, dev=p1, v=21.5}, {time=2026-03-01 11:00, dev=p2, v=1234.5}]";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "time,dev,v~A,p1,21.5~B,p2,1234.5",
                "time;dev;v\r~A;p1;21,5\r~B;p2;1.234,5\r~;;\r~",
                "time\tdev\tv\rA\tp1\t21,5\rB\tp2\t1\u00A0234,5\r",
                "time|dev|v~A|p1|21.5~B|p2|1'234.5~",
                "sep=;~time;dev;v~A;p1;21.5~B;p2;1,234.5~",
                "`time`,`dev`,`v`~`A`,`p1`,`21,5`~`B`,`p2`,`1234,5`~",
                "time , `dev`, v ~ A, `p1` ,  21.5~~   ~B, p2, `1,234.5`~",
                "time,dev,v,~A,p1,21.5,~B,p2,1234.5,~",
                "time,dev,v~A,p1,21.5,~B,p2,1234.5,,~",
                "~,time,dev,v~,A,p1,21.5~,B,p2,1234.5~",
                "Report, March~Line 3, north~time;dev;v~A;p1;21,5~B;p2;1234,5~",
                "Report;;~Serial;12345;~Start time;2026-03-01;~;;~time;dev;v~A;p1;21,5~B;p2;1234,5~",
                "# Exported: 2026-03-01~# Source: a, b, c~time,dev,v~A,p1,21.5~# paused~B,p2,1234.5~",
                "# time,dev,v~A,p1,21.5~B,p2,1234.5~",
                "Details,,Values~time,dev,v~A,p1,21.5~B,p2,1234.5~",
                "time,dev,v~,,°C~A,p1,21.5~B,p2,1234.5~",
                "TOA5,CR1000,1234,prog~time,dev,v~TS,,Deg C~,,Avg~A,p1,21.5~B,p2,1234.5~",
                "#group,false,true,false~#datatype,dateTime:RFC3339,string,double~#default,,_x,~,time,dev,v~,A,p1,21.5~~"
                        + "#group,false,true,false~#datatype,dateTime:RFC3339,string,double~#default,,_x,~,time,dev,v~,B,p2,1234.5~",
                "time,dev,v~A,p1,21.5~B,p2,1234.5~~Total,,1256~Average,,628~End of report~(2 rows)~",
                "Log~time,dev,v~,,[bar]~A,p1,21.5~Log~time,dev,v~,,[bar]~B,p2,1234.5~",
                "time,dev,v~A,=`p1`,21.5~B,p2,1234.5~"
            })
    void savedFormsGiveTheRowsOfACleanFile(String text) {
        DecodedFile file =
                decode(text.replaceAll("\\bA\\b", "2026-03-01 10:00").replaceAll("\\bB\\b", "2026-03-01 11:00"));
        assertEquals(CLEAN, file.rows.toString());
        assertEquals(List.of(), file.badLines);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
            t,T,,t_2~1,2,3,4 -> [{t=1, T_3=2, column_3=3, t_2=4}]
            ,v~0,5~1,6 -> [{column_1=0, v=5}, {column_1=1, v=6}]
            a,b,c~1,2~3,4,5 -> [{a=1, b=2}, {a=3, b=4, c=5}]
            a,b~x,y~z,w -> [{a=x, b=y}, {a=z, b=w}]
            a,b~1,2~b,c,a~3,4,5 -> [{a=1, b=2}, {b=3, c=4, a=5}]
            v~unknown~9.5 -> [{v=unknown}, {v=9.5}]
            v~21,5~22 -> [{v=21.5}, {v=22}]
            Report~~v~1 -> [{v=1}]
            dev,v~p1,N/A~p2,5 -> [{dev=p1, v=N/A}, {dev=p2, v=5}]
            tag,unit,v~p1,V,~p2,A,5 -> [{tag=p1, unit=V}, {tag=p2, unit=A, v=5}]
            unit,v~kW,-~kWh,5 -> [{unit=kW, v=-}, {unit=kWh, v=5}]
            dev,time,v~Total,,5 -> []
            t,temp1~1,2~temp1,t~3,4 -> [{t=1, temp1=2}, {temp1=3, t=4}]
            TIMESTAMP,RECORD,s,v~TS,RN,,~,,Smp,Min~10:00,0,ok,NAN -> [{TIMESTAMP=10:00, RECORD=0, s=ok, v=NAN}]
            channel,n~#default,1~#group,2 -> [{channel=#default, n=1}, {channel=#group, n=2}]
            stat,v~min,1~max,2 -> [{stat=min, v=1}, {stat=max, v=2}]
            time,101,102~10:00,1,2 -> [{time=10:00, 101=1, 102=2}]
            Date;v;Time~13.03.2026;1;10:00:05 -> [{v=1, timestamp=13.03.2026 10:00:05}]
            date,time~2026-03-01,12.5 -> [{date=2026-03-01, time=12.5}]
            zip,note~00501,` a ``b`` ` -> [{zip=00501, note= a "b" }]
            size,n~12` pipe,1 -> [{size=12" pipe, n=1}]
            a;b~1.234;2,5 -> [{a=1234, b=2.5}]
            a;b~1,234;2.5 -> [{a=1234, b=2.5}]
            a;b~1,234;−0,5 -> [{a=1.234, b=-0.5}]
            a,b~1.234,x -> [{a=1.234, b=x}]
            a;fw~2,5;1.5 -> [{a=2.5, fw=1.5}]
            ip;v~192.168.100.200;1,5E3 -> [{ip=192.168.100.200, v=1.5E3}]
            ids;n~1,2;1~1,2,3;2 -> [{ids=1,2, n=1}, {ids=1,2,3, n=2}]
            ids,v~`1,2`,1.5 -> [{ids=1,2, v=1.5}]
            tel;v~555 123 456;1,5 -> [{tel=555 123 456, v=1.5}]
            """)
    void cellsReachTheirColumns(String text, String rows) {
        DecodedFile file = decode(text);
        assertEquals(rows, file.rows.toString());
        assertEquals(List.of(), file.badLines);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
            a;b~x;1.234 -> line 2, '1.234' -> decimal=comma -> [{a=x, b=1234}]
            a,b~x,`1,234` -> line 2, '1,234' -> decimal=, -> [{a=x, b=1.234}]
            2026-03-01,5~2026-03-02,6 -> line 1 ('2026-03-01,5') -> columns=t,v -> [{t=2026-03-01, v=5}, {t=2026-03-02, v=6}]
            p1,N/A~p2,5 -> no header -> columns=d,v -> [{d=p1, v=N/A}, {d=p2, v=5}]
            name,2025~x,5 -> no header -> header_line=1 -> [{name=x, 2025=5}]
            Plant;North~Stempel;Druck~10:00;5 -> line 2 ('Stempel;Druck') -> header_line=2 -> [{Stempel=10:00, Druck=5}]
            """)
    void whatCouldBeReadTwoWaysIsRefusedUntilAnOptionSettlesIt(String text, String words, String option, String rows) {
        String message = assertThrows(TarnException.class, () -> decode(text)).getMessage();
        assertTrue(message.contains(words) && message.contains(option.substring(0, option.indexOf('='))), message);
        assertEquals(rows, decode(text, option).rows.toString());
    }

    @Test
    void oneValueFarDownSettlesTheDecimalMark() {
        DecodedFile file = decode("a;b~" + "x;1.234~".repeat(5_000) + "y;0,5");
        assertEquals(Map.of("a", "x", "b", "1234"), file.rows.get(0));
        assertEquals(Map.of("separator", "semicolon", "decimal", "comma"), file.carried);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2,`open", "2,`a`b", "2,x,extra", "garbage"})
    void aBrokenLineCostsOnlyItself(String line) {
        DecodedFile file = decode("Title~n,note~1,`two~lines`~" + line + "~3,plain~4,`quoted`~");
        assertEquals("[{n=1, note=two\nlines}, {n=3, note=plain}, {n=4, note=quoted}]", file.rows.toString());
        assertTrue(file.badLines.get(0).startsWith("5: "), file.badLines::toString);
        assertEquals(text("n,note~" + line + "~"), file.preamble + file.badText);
    }

    @Test
    void aLastTotalWithoutTimesIsSetAside() {
        DecodedFile file = decode("dev,v~p1,1~p2,2~Total,3~~");
        assertEquals(2, file.rows.size());
        assertEquals("Total,3\n", file.badText.toString());
    }

    @Test
    void cellsThatOnlySpacesSeparateNeedTheOption() {
        String text = "dev flow~p1 21.5~p2 22~";
        assertEquals(ErrorCode.BAD_DATA, refusalOf(text));
        assertEquals(
                "[{dev=p1, flow=21.5}, {dev=p2, flow=22}]",
                decode(text, "separator=space").rows.toString());
    }

    @Test
    void aDateBesideAnEmptyTimeIsNotReadAsMidnight() {
        DecodedFile file = decode("Date;Time;v~13.03.2026;10:00;1~13.03.2026;;2~");
        assertEquals(1, file.rows.size());
        assertEquals(1, file.badLines.size());
    }

    @Test
    void anUnclosedQuoteIsToldFromACellThatIsTooLong() {
        String rows = "2,plain~".repeat(DecodedFile.MAX_ROW_LENGTH / 8);
        assertEquals(
                DecodedFile.MAX_ROW_LENGTH / 8,
                decode("n,note~1,`open~" + rows).rows.size());
        for (String tooLong : List.of("1,`" + rows + "`", "x".repeat(300_000), "1,".repeat(200_000))) {
            assertEquals(ErrorCode.TOO_LARGE, refusalOf("n,note~" + tooLong));
        }
        assertEquals(ErrorCode.TOO_LARGE, refusalOf("a,".repeat(2_000) + "~"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"separator=ab", "separator=\"", "decimal=;", "header_line=0", "columns=a,,b"})
    void aBadOptionIsRefused(String option) {
        assertEquals(ErrorCode.BAD_OPTION, refusalOf("a~1", option));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", textBlock = """
            10:00;p1;21,5~ -> true
            x;p1;on~y;p2;off~ -> true
            x;p1;N/A~y;p2;5~ -> true
            End of report~ -> true
            10:00;p1;1~time;dev;v~11:00;p1;2~ -> true
            time;dev;v~ -> false
            Report~v,dev,time~1,p1,10:00~ -> false
            a;b;c~1;2;3~ -> false
            """)
    void aPieceContinuesItsFileUnlessItHasAHeader(String piece, boolean continues) throws IOException {
        assertEquals(continues, new CsvDecoder().continues(DecodedFile.input(text(piece)), "time;dev;v\n"));
    }

    private static ErrorCode refusalOf(String text, String... options) {
        return assertThrows(TarnException.class, () -> decode(text, options)).code();
    }

    private static DecodedFile decode(String text, String... options) {
        return DecodedFile.of(text(text), options);
    }

    private static String text(String written) {
        return written.replace('~', '\n').replace('`', '"');
    }
}
