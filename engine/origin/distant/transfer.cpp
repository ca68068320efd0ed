#include "engine/origin/distant/transfer.h"

#include "engine/platform/os/os.h"
#include "engine/platform/text.h"

#include <cstdlib>
#include <curl/curl.h>
#include <mutex>

namespace loupe::http {
namespace {

/// Loaded on first use. Its many libraries would slow each start, and only the system's own knows where the system
/// keeps its certificates.
template <typename Function>
Function* curlFunction(const char* name) {
    void* function = os::functionIn(LOUPE_CURL_LIBRARY, name);
    if (!function)
        throw Error(Error::Kind::System, phrase("{} is needed for addresses; install libcurl", LOUPE_CURL_LIBRARY));
    return reinterpret_cast<Function*>(function);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares that name.
#define LOUPE_CURL(name) decltype(&::curl_##name) name = curlFunction<decltype(::curl_##name)>("curl_" #name)

struct Curl {
    LOUPE_CURL(global_init);
    LOUPE_CURL(easy_init);
    LOUPE_CURL(easy_cleanup);
    LOUPE_CURL(easy_setopt);
    LOUPE_CURL(easy_getinfo);
    LOUPE_CURL(easy_strerror);
    LOUPE_CURL(multi_init);
    LOUPE_CURL(multi_add_handle);
    LOUPE_CURL(multi_remove_handle);
    LOUPE_CURL(multi_perform);
    LOUPE_CURL(multi_poll);
    LOUPE_CURL(multi_info_read);
    CURLcode started = global_init(CURL_GLOBAL_DEFAULT);
};

const Curl& curl() {
    static const Curl functions;
    return functions;
}

/// One transfer. The connections belong to its multi handle, which it borrows.
class Transfer {
public:
    Transfer(const Request& request, const std::string& bearerToken)
        : m_mostBytes(mostUnaskedBytes + (request.range ? request.range->size() : 0)) {
        m_response.url = request.url;
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_USERAGENT, "TensorLoupe/" LOUPE_VERSION);
        set(CURLOPT_NOBODY, request.wantsBody ? 0L : 1L);
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_CONNECTTIMEOUT, 20L);
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, 60L);
        set(CURLOPT_BUFFERSIZE, 512L << 10);
        set(CURLOPT_HEADERFUNCTION, &Transfer::takeHeader);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &Transfer::takeBody);
        set(CURLOPT_WRITEDATA, this);
        if (const char* bundle = std::getenv("CURL_CA_BUNDLE")) // Only curl's own program reads this by itself.
            set(CURLOPT_CAINFO, bundle);
        if (request.range) {
            set(CURLOPT_RANGE, fmt::format("{}-{}", request.range->begin, request.range->end - 1).c_str());
            m_response.body.reserve(request.range->size());
        }
        if (!bearerToken.empty()) {
            set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
            set(CURLOPT_XOAUTH2_BEARER, bearerToken.c_str());
        }
        const std::scoped_lock lock(idleMutex);
        if (idle.empty())
            idle.push_back(curl().multi_init());
        m_multi = idle.back();
        idle.pop_back();
        curl().multi_add_handle(m_multi, m_easy);
    }

    ~Transfer() { // NOLINT(bugprone-exception-escape): libcurl was loaded when this was made.
        curl().multi_remove_handle(m_multi, m_easy);
        curl().easy_cleanup(m_easy);
        const std::scoped_lock lock(idleMutex);
        idle.push_back(m_multi);
    }

    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

    Response perform(const Job& job) {
        int running = 0;
        while (curl().multi_perform(m_multi, &running) == CURLM_OK && running > 0) {
            job.throwIfCancelled();
            curl().multi_poll(m_multi, nullptr, 0, 20, nullptr);
        }
        const CURLMsg* end = curl().multi_info_read(m_multi, &running);
        const CURLcode code = end ? end->data.result : CURLE_FAILED_INIT;
        char* redirect = nullptr;
        curl().easy_getinfo(m_easy, CURLINFO_RESPONSE_CODE, &m_response.status);
        curl().easy_getinfo(m_easy, CURLINFO_REDIRECT_URL, &redirect);
        m_response.redirect = redirect ? redirect : "";
        m_response.failure = code == CURLE_OK || m_response.isTooLong ? "" : curl().easy_strerror(code);
        constexpr std::array drops = {CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR,        CURLE_GOT_NOTHING,
                                      CURLE_HTTP2_STREAM, CURLE_HTTP2,      CURLE_OPERATION_TIMEDOUT};
        m_response.wasDropped = std::ranges::count(drops, code) > 0;
        return std::move(m_response);
    }

private:
    template <typename Value>
    void set(CURLoption option, Value value) {
        curl().easy_setopt(m_easy, option, value);
    }

    static std::size_t takeHeader(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        const std::string line(bytes, count);
        const std::size_t colon = line.find(':');
        const std::size_t begin = line.find_first_not_of(" \t\r\n", colon + 1);
        if (colon != std::string::npos && begin != std::string::npos)
            static_cast<Transfer*>(self)->m_response.headers[lowered(line.substr(0, colon))] =
                line.substr(begin, line.find_last_not_of(" \t\r\n") + 1 - begin);
        return count;
    }

    static std::size_t takeBody(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
        Transfer& transfer = *static_cast<Transfer*>(self);
        transfer.m_response.body.append(bytes, count);
        transfer.m_response.isTooLong = std::ssize(transfer.m_response.body) > transfer.m_mostBytes;
        return transfer.m_response.isTooLong ? 0 : count;
    }

    static inline std::mutex idleMutex;
    static inline std::vector<CURLM*>& idle = *new std::vector<CURLM*>; // Threads may still use it at the exit.

    CURL* m_easy = curl().easy_init();
    CURLM* m_multi = nullptr;
    std::int64_t m_mostBytes;
    Response m_response;
};

} // namespace

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
}

Response transfer(const Request& request, const std::string& bearerToken, const Job& job) {
    return Transfer(request, bearerToken).perform(job);
}

} // namespace loupe::http
