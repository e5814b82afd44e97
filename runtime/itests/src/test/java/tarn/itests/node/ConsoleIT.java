package tarn.itests.node;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.LoopbackPorts;

/** The console on a real terminal, inside a node and attached to one. */
class ConsoleIT {
    private static final String PROMPT = "boiler> ";
    private static final String CTRL_C = "\3";
    private static final String CTRL_D = "\4";

    @Test
    void theConsoleTakesCommandsVerbatimBesideGogos(@TempDir Path home) throws IOException {
        int port = LoopbackPorts.freeBlock();
        try (InteractiveProcess console = InteractiveProcess.onTerminal(
                "run",
                "--name",
                "boiler",
                "--home",
                home.toString(),
                "--port",
                "" + port,
                "--rest-port",
                "" + (port + 1))) {
            console.expect(PROMPT)
                    .type("<x = \"a > $1 !!b\r(c) \\d *\">\r")
                    .expect("(c)")
                    .expect(PROMPT);
            console.type("!x\r").expect("a > $1 !!b\r\n(c) \\d *\r\n").expect(PROMPT);
            console.type("db_password = hunter2\r").expect(PROMPT);
            console.type("get vers\t\r").expect("Tarn ").expect(PROMPT);
            console.type("lb | grep tarn.files\r").expect("Active").expect(PROMPT);
            console.type("scr:list\r").expect("tarn.shell.NodeShell").expect(PROMPT);
            cancelsACommandThatWaits(console);

            console.type("update tarn.shell\r").expect(PROMPT);
            // The swap follows the reply, and the old console would take what is typed before it.
            eventually()
                    .until(() ->
                            Files.readString(home.resolve("logs/tarn-0.log")).contains("Calls to it waited"));
            console.type("!node_type\r").expect("standalone").expect(PROMPT);
            String history = Files.readString(home.resolve("AnyLog-Network/anylog/console.history"));
            assertTrue(history.contains("db_password = ****") && !history.contains("hunter2"), history);

            try (InteractiveProcess attached = InteractiveProcess.onTerminal("shell", "--home", home.toString())) {
                attached.expect(PROMPT).type("lb tarn.node\r").expect("Active").expect(PROMPT);
                cancelsACommandThatWaits(attached);
                assertEquals(0, attached.type(CTRL_D).awaitExit());
            }
            assertEquals(0, console.type("exit node\r").awaitExit());
        }
    }

    private static void cancelsACommandThatWaits(InteractiveProcess console) throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            silent.setSoTimeout(120_000);
            console.type("run client (127.0.0.1:" + silent.getLocalPort() + ", timeout=600) get status\r");
            try (Socket call = silent.accept()) {
                assertTrue(call.getInputStream().read() >= 0);
                console.type(CTRL_C).expect("Cancelled").expect(PROMPT);
            }
        }
    }
}
