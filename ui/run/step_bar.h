#pragma once

#include "engine/training/series.h"

#include <QFrame>
#include <QTimer>

class QComboBox;
class QLabel;
class QSlider;

namespace loupe {

/// Moves through the steps of a run, and sends two of them to Compare.
class StepBar : public QFrame {
    Q_OBJECT

public:
    /// Playing waits for `isReady`.
    explicit StepBar(std::function<bool()> isReady);

    void present(const training::Series& series);
    void setColumn(std::size_t column);
    void stop();

signals:
    void moved(std::size_t column);
    void compareRequested(std::size_t otherColumn);

private:
    void setPlaying(bool playing);

    QAction* m_play;
    QSlider* m_slider;
    QLabel* m_step;
    QComboBox* m_other;
    bool m_otherWasChosen = false;
    QTimer m_player;
};

} // namespace loupe
