#include "ui/state/document.h"

#include "ui/common/wording.h"

namespace loupe {

using namespace std::chrono_literals;

Document::Document(Session& session, FileId id, std::shared_ptr<const Listing> listing, const Document* earlier)
    : m_session(&session), m_id(id), m_listing(std::move(listing)), m_measurements(m_listing->tensors.size()),
      m_concerns(m_listing->tensors.size()) {
    for (std::uint32_t tensor = 0; tensor < m_listing->tensors.size(); ++tensor)
        addConcerns(tensor, m_listing->tensors[tensor].concerns);
    connect(&m_collector, &QTimer::timeout, this, &Document::collect);
    connect(&m_watcher, &QTimer::timeout, this, &Document::checkForChange);
    if (!m_listing->inMemory)
        m_watcher.start(1s);
    if (earlier && revises(*earlier))
        inherit(*earlier);
    startScan();
}

void Document::inherit(const Document& earlier) {
    std::unordered_map<std::uint64_t, const Measurement*> byRevision;
    for (std::size_t tensor = 0; const TensorInfo& info : earlier.listing().tensors)
        byRevision[info.revision] = earlier.measurement(tensor++);
    m_results = std::make_shared<ScanResults>();
    for (std::size_t tensor = 0; tensor < m_listing->tensors.size(); ++tensor)
        if (const Measurement* known = byRevision[m_listing->tensors[tensor].revision])
            m_results->put(tensor, *known);
    collect();
}

Document::~Document() {
    m_session->close(m_id);
    m_session->discard(std::move(m_listing));
    m_session->discard(std::make_shared<std::vector<ScanResults::Batch>>(std::move(m_batches)));
}

QString Document::title() const {
    if (path() == command::OpenValue::path)
        return tr("Graph value");
    return isFile() ? wording::fileTitle(path()) : tr("Variables");
}

std::optional<std::size_t> Document::tensorNamed(std::string_view name) const {
    const auto found = std::ranges::find(m_listing->tensors, name, &TensorInfo::name);
    if (found == m_listing->tensors.end())
        return std::nullopt;
    return found - m_listing->tensors.begin();
}

const std::vector<std::uint32_t>& Document::tensorsWith(Concern concern) const {
    return m_tensorsByConcern[static_cast<std::size_t>(concern)];
}

void Document::addConcerns(std::uint32_t tensor, Concerns concerns) {
    if (m_concerns[tensor].hasAll(concerns))
        return;
    for (const Concern concern : allConcerns)
        if (concerns.has(concern) && !m_concerns[tensor].has(concern))
            m_tensorsByConcern[static_cast<std::size_t>(concern)].push_back(tensor);
    m_concerns[tensor].add(concerns);
}

void Document::startScan() {
    constexpr int histogramBins = 24;
    std::vector<std::uint32_t> tensors;
    std::ranges::copy_if(m_listing->naturalOrder, std::back_inserter(tensors),
                         [this](std::uint32_t tensor) { return !m_measurements[tensor]; });
    m_results = std::make_shared<ScanResults>();
    m_scan = m_session->scan(m_id, std::move(tensors), histogramBins, m_results,
                             {[this](std::monostate) { endScan(ScanState::Done); },
                              [this](const Error& error) {
                                  m_results->take(); // They may have been read from a changed file.
                                  endScan(ScanState::Stopped);
                                  report(error);
                              }});
    m_scanState = ScanState::Running;
    m_collector.start(60ms);
    emit scanStateChanged();
}

void Document::stopScan() {
    if (m_scanState == ScanState::Running)
        endScan(ScanState::Stopped);
}

void Document::endScan(ScanState state) {
    m_scan = {};
    m_collector.stop();
    collect();
    m_scanState = state;
    emit scanStateChanged();
}

void Document::collect() {
    ScanResults::Batch batch = m_results->take();
    if (batch.empty())
        return;
    std::vector<std::uint32_t> tensors;
    for (const auto& [number, measurement] : m_batches.emplace_back(std::move(batch))) {
        const std::uint32_t tensor = tensors.emplace_back(number);
        m_measurements[tensor] = &measurement;
        if (const std::optional<DType>& type = m_listing->tensors[tensor].valueType)
            addConcerns(tensor, concernsOf(measurement, type->typeClass()));
    }
    m_measuredCount += std::ssize(tensors);
    emit measured(tensors);
}

void Document::checkForChange() {
    if (!m_changed && !m_check.pending())
        m_check =
            m_session->checkUnchanged(m_id, {[](std::monostate) {}, [this](const Error& error) { report(error); }});
}

void Document::report(const Error& error) {
    const QString message = wording::plain(error.what());
    if (error.kind() != Error::Kind::FileChanged) {
        emit failed(title() + ": " + message);
    } else if (!std::exchange(m_changed, true)) {
        m_watcher.stop();
        stopScan();
        emit changedOnDisk(message);
    }
}

} // namespace loupe
