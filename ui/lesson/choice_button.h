#pragma once

#include "ui/common/widgets.h"

namespace loupe {

/// One answer to a question. Once the question is answered, it says whether it is the right one.
class ChoiceButton : public PaintedButton {
    Q_OBJECT

public:
    enum class Verdict : std::uint8_t { Open, Right, ChosenAndWrong, Wrong };

    ChoiceButton(const QString& prose, Verdict verdict);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Verdict m_verdict;
};

} // namespace loupe
