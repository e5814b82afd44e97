package tarn.switchboard;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Proxy;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.startlevel.FrameworkStartLevel;

class FrameworkStateTest {
    /** Answers each method by its name, and the others with null. */
    private static <T> T stub(Class<T> type, Map<String, Object> results) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> results.get(method.getName())));
    }

    @ParameterizedTest
    @CsvSource({
        Bundle.STARTING + ", true, false",
        Bundle.ACTIVE + ", false, false",
        Bundle.STOPPING + ", false, true",
        Bundle.RESOLVED + ", false, true"
    })
    void theFrameworkStateSaysWhetherTheNodeIsStartingOrStopping(int state, boolean starting, boolean stopping) {
        FrameworkStartLevel levels = stub(FrameworkStartLevel.class, Map.of("getStartLevel", 1));
        Bundle framework = stub(Bundle.class, Map.of("getState", state, "adapt", levels));
        FrameworkState frameworkState = new FrameworkState(stub(BundleContext.class, Map.of("getBundle", framework)));
        assertEquals(starting, frameworkState.isStarting());
        assertEquals(stopping, frameworkState.isStopping());
    }
}
