#include "bot/jobs/conversation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/jobs/answers.hpp"
#include "bot/jobs/own_text.hpp"
#include "bot/jobs/slash_command.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

constexpr std::int64_t kHour = 3600;
/// The room in a reply for the line that repeats a command.
constexpr std::size_t kEchoRoom = 1000;

std::string replies_to(const std::string& user) {
  return "reply " + lower(user) + " ";
}
std::string reply_purpose(const Comment& comment) {
  return replies_to(comment.author) + std::to_string(comment.id);
}

/// How many commands the writer gave in the hour before this one. Replies count too, as people can delete their own
/// comments.
std::size_t recent_commands(Forge& forge, const Event& event) {
  std::size_t commands = 0;
  std::size_t replies = 0;
  for (const Comment& comment : forge.comments(event.pull.number)) {
    if (comment.id >= event.comment.id || comment.created <= event.comment.created - kHour) continue;
    if (const auto own = read_own(forge, event.pull.number, comment)) {
      if (own->purpose.starts_with(replies_to(event.comment.author))) ++replies;
    } else if (comment.author == event.comment.author && !read_slash_commands(comment.body).empty()) {
      ++commands;
    }
  }
  return std::max(commands, replies);
}

const CommandHandler& handler_named(const Event& event, const std::string& name) {
  std::vector<std::string> names;
  for (const CommandHandler& handler : command_handlers(event.kind)) {
    if (handler.name == name) return handler;
    names.emplace_back(handler.name);
  }
  const auto nearest = nearest_word(name, names);
  std::transform(names.begin(), names.end(), names.begin(), code);
  throw Error("there is no such command; " + (nearest ? "did you mean " + code("/abibot " + *nearest) + "?"
                                                      : "the commands are " + prose_list(names, "and", names.size())),
              Error::Kind::usage);
}

void require_access(Forge& forge, const Event& event, const CommandHandler& handler) {
  const bool by_author = !event.pull.author.empty() && event.comment.author == event.pull.author;
  if (handler.open_to == OpenTo::anyone || (handler.open_to == OpenTo::author && by_author)) return;
  const std::optional<bool> may_write = forge.can_write(event.comment.author);
  if (may_write.value_or(false)) return;
  const std::string rule = handler.open_to == OpenTo::author
                               ? "it needs write access to this repository, or to come from the pull request's author"
                               : "it needs write access to this repository";
  throw Error(may_write ? rule
                        : rule +
                              ", and the forge does not tell abibot who has that; on Gitea, make abibot's user an "
                              "administrator of the repository",
              Error::Kind::usage);
}

std::string echo_of(const SlashCommand& command) {
  const std::string arguments = command.name == "explain" ? "" : command.arguments;
  return markdown(code(shorten(trim(fmt::format("{} {} {}", kCommandWord, command.name, arguments)), 150)));
}

std::string sentence_of(std::string_view reason) {
  return markdown(shorten(reason, 2000)) + (reason.ends_with('?') || reason.ends_with('.') ? "" : ".");
}

void conclude(Forge& forge, const Event& event, const std::string& reply, Reaction reaction) {
  const std::string purpose = reply_purpose(event.comment);
  if (!reply.empty())
    keep_one_comment(forge, event.pull.number, purpose, reply, own_comments(forge, event.pull.number, purpose));
  optional_call([&] { forge.react(event.comment.id, reaction); });
}

}  // namespace

std::string answer_comment(const Job& job, const Event& event) {
  Forge& forge = *job.forge;
  const std::vector<SlashCommand> commands = read_slash_commands(event.comment.body);
  if (commands.empty()) return "the comment has no command";

  // Only the first comment past the limit is told so, or the refusals would be a flood of their own.
  const std::size_t recent = recent_commands(forge, event);
  if (recent == kCommandsPerHour) {
    conclude(forge, event,
             fmt::format("Not run: one person can give {} commands an hour on a pull request.", kCommandsPerHour),
             Reaction::refused);
  }
  if (recent >= kCommandsPerHour) return "past the limit on commands";
  if (commands.size() > kCommandsPerComment) {
    conclude(forge, event, fmt::format("Not run: a comment can have {} commands.", kCommandsPerComment),
             Reaction::refused);
    return "too many commands in one comment";
  }

  std::vector<std::string> replies;
  std::size_t refused = 0;
  for (const SlashCommand& command : commands) {
    try {
      const CommandHandler& handler = handler_named(event, command.name);
      require_access(forge, event, handler);
      optional_call([&] { forge.react(event.comment.id, Reaction::seen); });
      const std::string answer = handler.answer({job, event.pull, event.comment.author, command.arguments,
                                                 kContentLimit / commands.size() - kEchoRoom, event.comment.id});
      if (!answer.empty()) replies.push_back(fmt::format("{}\n\n{}", echo_of(command), answer));
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::unavailable) throw;
      replies.push_back(fmt::format("{} was not run: {}\n", echo_of(command), sentence_of(error.what())));
      ++refused;
    }
  }
  conclude(forge, event, join(replies, "\n---\n\n"), refused == 0 ? Reaction::done : Reaction::refused);
  return fmt::format("ran {} of {}", commands.size() - refused, counted(commands.size(), "command"));
}

void reply_with_failure(const Job& job, const Event& event, const std::string& cause) {
  const std::vector<SlashCommand> commands = read_slash_commands(event.comment.body);
  if (commands.empty() || !own_comments(*job.forge, event.pull.number, reply_purpose(event.comment)).empty()) return;
  conclude(*job.forge, event, fmt::format("{} failed: {}", echo_of(commands.front()), sentence_of(cause)),
           Reaction::refused);
}

}  // namespace abibot
