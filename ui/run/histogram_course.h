#pragma once

#include "engine/jobs/ticket.h"
#include "engine/queries/training.h"
#include "ui/plots/plot.h"

namespace loupe {

class Session;

/// One tensor's histogram at each step, as a column of shades. The axis of values is logarithmic away from zero if the
/// tensor grows by decades.
class HistogramCourse : public Plot {
    Q_OBJECT

public:
    explicit HistogramCourse(Session& session);

    /// Reads the steps one by one, the nearest to `column` first. With a null series it reads nothing.
    void present(std::shared_ptr<const training::Series> series, std::size_t row, std::size_t column);

    /// How many steps have theirs.
    std::size_t stepsRead() const;

signals:
    void picked(std::size_t column);

protected:
    void mousePressEvent(QMouseEvent* event) override;

private:
    const Histogram* histogramAt(std::size_t column) const;
    void readNext();
    void placeAxes();
    double placeOf(double value) const { return std::asinh(value / m_linearReach); }
    void paint(QPainter& painter) const;

    Session* m_session;
    std::shared_ptr<const training::Series> m_series;
    std::size_t m_row = 0;
    std::size_t m_column = 0;
    std::string m_name;
    std::map<std::uint64_t, Histogram> m_histograms; ///< By the identities of the checkpoints. Empty if it failed.
    double m_linearReach = 1;
    Ticket m_reading;
};

} // namespace loupe
