//! What tools are called.

pub(super) const SHELL: &str = "run_shell_command";
pub(super) const READ: &str = "read_file";
pub(super) const GREP: &str = "grep_search";
pub(super) const WRITE: &str = "write_file";
pub(super) const REPLACE: &str = "replace";
pub(super) const FETCH: &str = "web_fetch";
pub(super) const AGENT: &str = "invoke_agent";
pub(super) const ENTER_PLAN: &str = "enter_plan_mode";
pub(super) const EXIT_PLAN: &str = "exit_plan_mode";

/// The tools that have a route, each with the class names that `tools.core` and `tools.exclude` also accept.
const CLASSES: [(&str, &[&str]); 9] = [
    (SHELL, &["ShellTool"]),
    (READ, &["ReadFileTool"]),
    (GREP, &["RipGrepTool", "GrepTool"]),
    (WRITE, &["WriteFileTool"]),
    (REPLACE, &["EditTool"]),
    (FETCH, &["WebFetchTool"]),
    (AGENT, &["AgentTool"]),
    (ENTER_PLAN, &["EnterPlanModeTool"]),
    (EXIT_PLAN, &["ExitPlanModeTool"]),
];

const OTHERS: &str = "activate_skill ask_user complete_task get_internal_docs glob google_web_search list_directory \
    list_mcp_resources read_many_files read_mcp_resource search_file_content tracker_add_dependency \
    tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize update_topic \
    write_todos";

/// Search has two, and which of them is used depends on the machine.
pub(super) fn classes(tool: &str) -> &'static [&'static str] {
    CLASSES.iter().find(|(name, _)| *name == tool).map_or(&[], |(_, classes)| classes)
}

pub(super) fn of_class(class: &str) -> Option<&'static str> {
    CLASSES.iter().find(|(_, classes)| classes.contains(&class)).map(|&(name, _)| name)
}

/// Whether a sub-agent's `tools` may hold this name.
pub(super) fn is_valid(name: &str) -> bool {
    let is_slug = |text: &str| {
        text.contains(|each| each != '_')
            && text.chars().all(|each| each.is_ascii_alphanumeric() || "_.:-".contains(each))
    };
    let of_server = name.strip_prefix("mcp_").and_then(|rest| rest.split_once('_'));
    matches!(name, "*" | "mcp_*")
        || name.starts_with("discovered_tool_")
        || !classes(name).is_empty()
        || OTHERS.split(' ').any(|other| other == name)
        || of_server.is_some_and(|(server, tool)| is_slug(server) && (tool == "*" || is_slug(tool)))
}

/// The name under which a server's tool is offered.
pub(super) fn mcp(server: &str, tool: &str) -> String {
    let joined = format!("{server}_{tool}");
    let name: String = format!("mcp_{}", joined.strip_prefix("mcp_").unwrap_or(&joined))
        .replace(|each: char| !each.is_ascii_alphanumeric() && !"_-.:".contains(each), "_");
    if name.len() > 63 { format!("{}...{}", &name[..30], &name[name.len() - 30..]) } else { name }
}

/// How a rule with a server names its tool.
pub(super) fn in_rule(server: &str, tool: &str) -> String {
    if (server, tool) == ("*", "*") { "mcp_*".to_owned() } else { format!("mcp_{server}_{tool}") }
}

/// `run_shell_command(git status)` as a name and what is in the brackets.
pub(super) fn bracketed(entry: &str) -> Option<(&str, &str)> {
    let (name, inside) = entry.strip_suffix(')')?.split_once('(')?;
    let is_name = !name.is_empty() && name.chars().all(|each| each.is_ascii_alphanumeric() || "_-".contains(each));
    is_name.then_some((name, inside))
}
