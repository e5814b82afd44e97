package tarn.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import tarn.api.net.PeerCall;

/** Writes a call as an HTTP/1.1 POST: whole and with its length if it is small, and otherwise in chunks. */
final class OutgoingRequest extends OutputStream {
    private static final byte[] LINE_END = {'\r', '\n'};

    private final OutputStream wire;
    private final StringBuilder head = new StringBuilder(256);
    private final ByteArrayOutputStream held = new ByteArrayOutputStream(256);
    private boolean chunked;

    private OutgoingRequest(OutputStream wire) {
        this.wire = wire;
    }

    /** @param ownAddress this node's peer address; empty if the call is on the node's own account */
    static void send(PeerCall call, PeerSocket peerSocket, String ownAddress) throws IOException {
        OutgoingRequest request = new OutgoingRequest(peerSocket.out());
        // The peer is chosen by its address alone, and takes any other Host for a browser's doing.
        request.head.append("POST ").append(call.path()).append(" HTTP/1.1\r\nHost: localhost\r\n");
        request.header(PeerCall.CALLER, call.caller().name());
        request.header(PeerCall.RIGHT, call.caller().right().name());
        if (call.caller().confined()) {
            request.header(PeerCall.DATABASES, call.caller().databaseList());
        }
        if (!ownAddress.isEmpty()) {
            String elsewhere = call.caller().origin().node();
            request.header(PeerCall.SIGNED_IN_AT, elsewhere.isEmpty() ? ownAddress : elsewhere);
        }
        if (!peerSocket.proof().isEmpty()) {
            request.header(PeerCall.PROOF, peerSocket.proof());
        }
        call.headers().forEach(request::header);
        call.bodyWriter().writeTo(request);
        request.finish();
    }

    @Override
    public void write(int value) throws IOException {
        held.write(value);
        if (held.size() >= PeerSocket.PIECE_BYTES) {
            sendHeld();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (held.size() + length > PeerSocket.PIECE_BYTES) {
            sendHeld();
        }
        if (length < PeerSocket.PIECE_BYTES) {
            held.write(bytes, offset, length);
        } else {
            beginChunk(length);
            wire.write(bytes, offset, length);
            wire.write(LINE_END);
        }
    }

    private void header(String name, String value) {
        head.append(name).append(": ").append(URLEncoder.encode(value, UTF_8)).append("\r\n");
    }

    private void finish() throws IOException {
        if (chunked) {
            sendHeld();
            beginChunk(0);
            wire.write(LINE_END);
        } else {
            sendHead("Content-Length: " + held.size());
            held.writeTo(wire);
        }
        wire.flush();
    }

    private void sendHeld() throws IOException {
        if (held.size() > 0) {
            beginChunk(held.size());
            held.writeTo(wire);
            wire.write(LINE_END);
            held.reset();
        }
    }

    private void beginChunk(int length) throws IOException {
        if (!chunked) {
            sendHead("Transfer-Encoding: chunked");
            chunked = true;
        }
        wire.write((Integer.toHexString(length) + "\r\n").getBytes(US_ASCII));
    }

    private void sendHead(String framing) throws IOException {
        wire.write(head.append(framing).append("\r\n\r\n").toString().getBytes(US_ASCII));
    }
}
