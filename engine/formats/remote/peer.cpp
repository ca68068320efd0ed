#include "engine/formats/remote/peer.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

#include <array>

namespace loupe::remote {
namespace {

/// The kind of frame, and the size of its body.
using FrameHeader = std::array<std::int64_t, 2>;

struct Failure {
    Error::Kind kind;
    std::string message;

    static auto fieldsOf(auto& self) { return std::tie(self.kind, self.message); }
};

} // namespace

void Peer::send(Frame frame, const std::string& body) {
    const FrameHeader header = {static_cast<std::int64_t>(frame), std::ssize(body)};
    std::string whole(reinterpret_cast<const char*>(header.data()), sizeof header);
    whole += body; // In one piece, so that the other end wakes once.
    write(std::as_bytes(std::span(whole)));
}

void Peer::respondTo(std::string_view request) {
    std::string reply;
    try {
        reply = answer(Unpacker(request).take<Request>());
    } catch (const ChannelBroken&) {
        throw;
    } catch (const std::exception& exception) {
        const Error error = asError(exception);
        return send(Frame::Failure, packed(Failure{error.kind(), error.what()}));
    }
    send(Frame::Reply, reply);
}

std::string Peer::awaitReply() {
    constexpr std::int64_t pieceBytes = 1 << 20;
    while (true) {
        FrameHeader header{};
        read(std::as_writable_bytes(std::span(header)));
        const auto [frame, size] = header;
        std::string body;
        while (std::ssize(body) < size) { // Room is made only for what does arrive.
            const std::int64_t piece = std::min(size - std::ssize(body), pieceBytes);
            body.resize(body.size() + piece);
            read(std::as_writable_bytes(std::span(body).last(piece)));
        }
        switch (static_cast<Frame>(frame)) {
        case Frame::Question: respondTo(body); break;
        case Frame::Reply: return body;
        case Frame::Failure: {
            const auto failure = Unpacker(body).take<Failure>();
            throw Error(failure.kind, printable(failure.message));
        }
        default: throw ChannelBroken();
        }
    }
}

} // namespace loupe::remote
