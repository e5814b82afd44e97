package tarn.operator;

import tarn.api.node.Launch;
import tarn.api.node.Settings;

/** Whether the operator runs, and with what options. Until a command says otherwise, the role decides. */
final class RunState {
    private static final String KIND = "operator";
    private static final String KEY = "run";

    private final Settings settings;
    private volatile RunOptions options;

    RunState(Settings settings, Launch launch) {
        this.settings = settings;
        boolean byRole = launch.role().equals("standalone") || launch.role().equals("operator");
        options = settings.find(KIND, KEY)
                .map(RunOptions::saved)
                .orElse(byRole ? RunOptions.DEFAULT : RunOptions.DEFAULT.stopped());
    }

    RunOptions options() {
        return options;
    }

    synchronized void set(RunOptions next) {
        settings.put(KIND, KEY, next.toMap());
        options = next;
    }
}
