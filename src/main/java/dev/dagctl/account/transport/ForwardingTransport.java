package dev.dagctl.account.transport;

/** A transport that wraps another, and shares its session: the same tag, the same cancellation and the same end. */
abstract class ForwardingTransport implements Transport {
    final Transport transport;

    ForwardingTransport(Transport transport) {
        this.transport = transport;
    }

    @Override
    public void cancel() {
        transport.cancel();
    }

    @Override
    public boolean keepsSession() {
        return transport.keepsSession();
    }

    @Override
    public String tag() {
        return transport.tag();
    }

    @Override
    public void close() {
        transport.close();
    }
}
