#pragma once

#include "engine/queries/training.h"
#include "ui/state/focus.h"
#include "ui/tensor/arrangement.h"
#include "ui/tensor/readout.h"
#include "ui/tensor/viewport.h"

#include <QWidget>

class QLabel;
class QStackedWidget;

namespace loupe {

class AxisBar;
class HeatmapView;

/// The values of one tensor at one step. The zoom and the colour scale are held for as long as it is the same tensor.
class StepView : public QWidget {
    Q_OBJECT

public:
    explicit StepView(DocumentList& documents);
    ~StepView() override;

    void present(const SavedTensor& tensor);

    /// In place of the values.
    void say(const QString& message);

    /// To the values on show.
    void fitColours();

    /// Whether the step that was asked for is on show.
    bool isSettled() const;

    const Focus& focus() const { return *m_focus; }
    const HeatmapView& plot() const { return *m_plot; }

signals:
    void readOut(const QString& text);

private:
    void forget();
    void showOpened(std::shared_ptr<const Listing> listing);

    Session* m_session;
    Focus* m_focus;
    Readout m_readout;
    HeatmapView* m_plot;
    QLabel* m_message;
    QLabel* m_still; ///< The last picture, which stays until the next is ready, so that playing does not flicker.
    QStackedWidget* m_stack;
    AxisBar* m_axisBar;

    SavedTensor m_tensor;
    CollectionId m_id = 0;
    Ticket m_opening;
    std::unique_ptr<Document> m_document;
    Arrangement m_arrangement;
    std::optional<ValueRange> m_heldRange;
    std::optional<Viewport> m_heldView;
};

} // namespace loupe
