package tarn.http.port;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts any peer that proves in the handshake that it holds the network key. Host names and dates are not checked, so
 * nodes may change address and have wrong clocks.
 */
final class NetworkKeyTrustManager extends X509ExtendedTrustManager {
    private final X509Certificate own;

    NetworkKeyTrustManager(X509Certificate own) {
        this.own = own;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        requireSameKey(chain);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[] {own};
    }

    private void requireSameKey(X509Certificate[] chain) throws CertificateException {
        if (chain.length == 0 || !chain[0].getPublicKey().equals(own.getPublicKey())) {
            throw new CertificateException("it holds another network key");
        }
    }
}
