package tarn.intake.mapping;

import org.jspecify.annotations.Nullable;

/** The message that is being mapped: its values, and what came with it. One instance is reused. */
final class CurrentMessage {
    final MessageTape tape;

    /** The node at which paths start. */
    int root = MessageTape.ROOT;

    /** The node of {@code payload()}. */
    int payload = MessageTape.ROOT;

    /** The node of the list of readings, if the message has one. */
    int readings = MessageTape.MISSING;

    /** The table that the data itself names; empty for none. */
    String measurement = "";

    private String topic = "";
    private String @Nullable [] levels;

    CurrentMessage(MessageTape tape) {
        this.tape = tape;
    }

    /** Empty for a PUT or a file. */
    String topic() {
        return topic;
    }

    void setTopic(String name) {
        if (!name.equals(topic)) {
            topic = name;
            levels = null;
        }
    }

    /** A level of the topic, counted from the end if negative. Null if it has no such level. */
    @Nullable
    String topicLevel(int level) {
        if (levels == null) {
            levels = topic.isEmpty() ? new String[0] : topic.split("/", -1);
        }
        int index = level < 0 ? levels.length + level : level;
        return index >= 0 && index < levels.length ? levels[index] : null;
    }
}
