package tarn.launcher.demo;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Random;

/** Generates readings for a few pumps: a daily cycle, some noise, and one pump that begins to overheat. */
final class DemoReadings {
    private static final int PUMPS = 3;
    private static final int STEP_SECONDS = 10;
    private static final int STEPS = (int) Duration.ofDays(1).toSeconds() / STEP_SECONDS;
    private static final int STEPS_RUNNING_HOT = STEPS / 8;

    static final int ROWS = PUMPS * STEPS;

    private DemoReadings() {}

    /** A site's last day, as JSON lines. */
    static String generate(String site, Instant now) {
        Random noise = new Random(site.hashCode());
        StringBuilder lines = new StringBuilder();
        for (int step = 0; step < STEPS; step++) {
            Instant time = now.truncatedTo(ChronoUnit.SECONDS).minusSeconds((long) (STEPS - 1 - step) * STEP_SECONDS);
            double demand = Math.sin(2 * Math.PI * step / STEPS);
            double wear = Math.max(0, step - (STEPS - STEPS_RUNNING_HOT)) / (double) STEPS_RUNNING_HOT;
            for (int pump = 1; pump <= PUMPS; pump++) {
                double flow = 100 + 15 * pump + 20 * demand + 2 * noise.nextGaussian();
                double pressure = 6.5 - flow / 80 + 0.05 * noise.nextGaussian();
                double temperature = 55 + 3 * demand + (pump == 2 ? 25 * wear : 0) + 0.4 * noise.nextGaussian();
                lines.append("{\"timestamp\":\"" + time + "\",\"site\":\"" + site + "\",\"pump\":\"P" + pump
                        + "\",\"flow\":" + rounded(flow) + ",\"pressure\":" + rounded(pressure) + ",\"temperature\":"
                        + rounded(temperature) + "}\n");
            }
        }
        return lines.toString();
    }

    private static double rounded(double value) {
        return Math.round(value * 100) / 100.0;
    }
}
