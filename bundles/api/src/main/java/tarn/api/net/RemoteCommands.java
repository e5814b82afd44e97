package tarn.api.net;

import java.io.IOException;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;

/** Whiteboard: commands that need work on this node when they have a destination, such as shipping a file. */
@ConsumerType
public interface RemoteCommands {
    List<String> remotePhrases();

    /** Runs in place of sending the line. The caller's right to the phrase has been checked. */
    Reply runRemotely(String phrase, Invocation call, List<Address> peers) throws IOException;
}
