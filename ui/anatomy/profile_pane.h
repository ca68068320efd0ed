#pragma once

#include "engine/queries/anatomy.h"
#include "ui/state/focus.h"

#include <QFrame>

class QLabel;

namespace loupe {

class SeriesPlot;

/// The norms and the singular values of the matrix in focus. It reads only while on show.
class ProfilePane : public QFrame {
    Q_OBJECT

public:
    explicit ProfilePane(Focus& focus);

signals:
    void readOut(const QString& text);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void restart();
    void showNorms(Norms norms);
    void showSpectrum(Spectrum spectrum);
    void reveal(int axis, std::int64_t position);

    Focus* m_focus;
    std::optional<Heads> m_cut;
    QLabel* m_dead;
    QLabel* m_rank;
    SeriesPlot* m_rows;
    SeriesPlot* m_columns;
    SeriesPlot* m_heads;
    SeriesPlot* m_spectrum;
    Ticket m_measuring;
    Ticket m_decomposing;
};

} // namespace loupe
