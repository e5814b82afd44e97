package tarn.switchboard;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;

/** Every line of the node, by service, bundle and component. Knows nothing of OSGi. */
final class Lines {
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();
    private final Map<Class<?>, Line> sole = new ConcurrentHashMap<>();
    private final Map<Key, Line> whiteboard = new LinkedHashMap<>();
    private final Map<Class<?>, View> views = new ConcurrentHashMap<>();
    private final Function<String, TarnException> absence;

    private record Key(Class<?> service, String bundle, String component) {}

    private record View(List<Line> lines, List<Object> proxies) {
        boolean current() {
            for (Line line : lines) {
                if (!line.connectedOrExpected()) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Takes the error for a call to a bundle, by name, that is neither there nor expected. */
    Lines(Function<String, TarnException> absence) {
        this.absence = absence;
    }

    Gate gate(String bundle) {
        return gates.computeIfAbsent(bundle, Gate::new);
    }

    Line addSole(Class<?> service, String bundle) {
        return sole.computeIfAbsent(service, missing -> newLine(service, bundle));
    }

    boolean provides(Class<?> service) {
        Line line = sole.get(service);
        return line != null && line.connectedOrExpected();
    }

    synchronized Line connect(Class<?> service, String bundle, String component, Supplier<@Nullable Object> provider) {
        Line line = sole.get(service);
        if (line == null) {
            line = whiteboard.computeIfAbsent(new Key(service, bundle, component), key -> newLine(service, bundle));
        }
        line.connect(provider);
        views.remove(service);
        return line;
    }

    List<Object> all(Class<?> service) {
        View view = views.get(service);
        return (view != null && view.current() ? view : refresh(service)).proxies();
    }

    synchronized List<Line> of(String bundle) {
        return Stream.concat(sole.values().stream(), whiteboard.values().stream())
                .filter(line -> line.bundle().equals(bundle))
                .toList();
    }

    synchronized List<Line> every() {
        return Stream.concat(sole.values().stream(), whiteboard.values().stream())
                .toList();
    }

    private synchronized View refresh(Class<?> service) {
        List<Line> lines = whiteboard.values().stream()
                .filter(line -> line.service() == service && line.connectedOrExpected())
                .toList();
        View view = new View(lines, lines.stream().map(Line::proxy).toList());
        views.put(service, view);
        return view;
    }

    private Line newLine(Class<?> service, String bundle) {
        return new Line(service, gate(bundle), () -> absence.apply(bundle));
    }
}
