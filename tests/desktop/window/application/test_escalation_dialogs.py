from ghirbal.window.application.escalation_list_dialog import EscalationListDialog
from ghirbal.window.components.escalation_dialog import EscalationDialog
from ghirbal_core.annotation.escalation import read_escalations


def test_a_post_is_escalated_after_its_label_then_updated_and_exported(window, driver, tmp_path):
    project = window.workspace.project
    item_id = window.workspace.review_session.current_item.item.id
    driver.press_keys("2", "Ctrl+K")
    driver.wait_for_dialog(EscalationDialog)
    driver.press_keys("Tab")
    driver.type_text("T-17")
    driver.press_keys("Return")
    (escalation,) = read_escalations(project, [item_id]).values()
    assert (escalation.status, escalation.reference) == ("pending", "T-17")

    driver.press_keys("Ctrl+Shift+K")
    list_dialog = driver.wait_for_dialog(EscalationListDialog)
    assert list_dialog.table.ids.tolist() == [item_id]
    list_dialog.table.select_row(0)
    driver.click_widget(list_dialog.change_button)
    driver.select_option(driver.wait_for_dialog(EscalationDialog).status_box, "Reported")
    driver.press_keys("Return")
    driver.click_widget(list_dialog.export_button)
    driver.submit_file_dialog(tmp_path / "escalated.csv")
    assert "reported,T-17" in (tmp_path / "escalated.csv").read_text(encoding="utf-8")
