#pragma once

#include "ui/state/go_to_actions.h"
#include "ui/tensor/arrangement.h"
#include "ui/tensor/colour/picture.h"

#include <QWidget>

class QComboBox;
class QToolButton;

namespace loupe {

/// The choices of how values become colours, and the buttons that move about in a tensor.
class DisplayBar : public QWidget {
    Q_OBJECT

public:
    /// `trailing` get a button each, at the end.
    DisplayBar(Focus& focus, const GoToActions& goTo, const QList<QAction*>& trailing);

    /// Shows only the controls that have a say in that view.
    void present(View view);

signals:
    void logarithmicChosen(bool logarithmic);
    void poolingChosen(loupe::Pooling pooling);

private:
    void followFocus();

    Focus* m_focus;
    QComboBox* m_part;
    QComboBox* m_contrast;
    QComboBox* m_pooling;
    QToolButton* m_logarithmic;
};

} // namespace loupe
