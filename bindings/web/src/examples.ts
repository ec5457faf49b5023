// The project's examples, each with what it teaches.

import conflicts from "../../../examples/access-review/conflicts.csv";
import deputies from "../../../examples/access-review/deputies.csv";
import review from "../../../examples/access-review/review.auth";
import rolePermissions from "../../../examples/access-review/role-permissions.csv";
import userRoles from "../../../examples/access-review/user-roles.csv";
import users from "../../../examples/access-review/users.csv";
import ageingWallet from "../../../examples/ageing-wallet.auth";
import agentPipeline from "../../../examples/agent-pipeline.auth";
import bank from "../../../examples/bank.auth";
import branchProtection from "../../../examples/branch-protection.auth";
import cards from "../../../examples/key-custody/cards.csv";
import officers from "../../../examples/key-custody/officers.csv";
import people from "../../../examples/key-custody/people.auth";
import keyRotation from "../../../examples/key-rotation.auth";
import manyChildren from "../../../examples/many-children.auth";
import multisig from "../../../examples/multisig.auth";
import multisigThreshold from "../../../examples/multisig-threshold.auth";
import promptInjection from "../../../examples/prompt-injection.auth";
import releasePipeline from "../../../examples/release-pipeline.auth";
import roleAssumption from "../../../examples/role-assumption.auth";
import securityCouncil from "../../../examples/security-council.auth";
import selfGrantedRole from "../../../examples/self-granted-role.auth";
import staleApproval from "../../../examples/stale-approval.auth";
import teamOutcomes from "../../../examples/team-outcomes.auth";
import threeBanks from "../../../examples/three-banks.auth";
import { bytesOf, textOf, type View, type Work } from "./work";

export interface Example {
  /** Links name it, so it never changes. */
  readonly id: string;
  readonly title: string;
  /** The model is first. */
  readonly files: Record<string, string>;
  /** Words of the language are in backticks. */
  readonly lesson: string;
  /** A change to try, in the model unless it names a file. */
  readonly edit?: { readonly label: string; readonly from: string; readonly to: string; readonly file?: string };
  readonly view?: Partial<View>;
}

export const TOPICS: Record<string, readonly Example[]> = {
  "Start here": [
    {
      id: "bank",
      title: "A bank's payments",
      files: { "bank.auth": bank },
      lesson:
        "This model says who may send a payment. The bank claims that a large wire takes two people, and authlens checks that in every state. One emergency route breaks it.",
      edit: {
        label: "Make the emergency route need the CFO",
        from: "outage = on_call\n",
        to: "outage = on_call and cfo\n",
      },
      view: { outcome: "large_wire" },
    },
    {
      id: "branch-protection",
      title: "Branch protection",
      files: { "branch-protection.auth": branchProtection },
      lesson:
        "A required review is only as strong as the weakest other route. Each configuration closes one more, and only the last one holds.",
      edit: {
        label: "Put the rule out of the admin's reach",
        from: "rule_locked: bool = false",
        to: "rule_locked: bool = true",
      },
    },
    {
      id: "multisig",
      title: "A 3-of-5 wallet",
      files: { "multisig.auth": multisig },
      lesson:
        "A `role`, such as a key, never acts by itself: `control` says who has it. Five keys can be far fewer than five parties.",
      edit: { label: "Raise the threshold to four keys", from: "spend = 3 of", to: "spend = 4 of" },
    },
    {
      id: "role-assumption",
      title: "Chained cloud roles",
      files: { "role-assumption.auth": roleAssumption },
      lesson:
        "Control can run through other roles, even in a cycle. Each link looks harmless, but one person gets both sides of an approval.",
      edit: {
        label: "Stop the approver trusting the builder",
        from: "trusts_builder: bool = true",
        to: "trusts_builder: bool = false",
      },
    },
    {
      id: "security-council",
      title: "The UN Security Council",
      files: { "security-council.auth": securityCouncil },
      lesson:
        "Blockers are the other side of a rule: who can stop it by staying out. Each permanent member does so alone.",
      edit: { label: "Take away the veto", from: "= all permanent and 9 of everyone", to: "= 9 of everyone" },
      view: { tab: "blockers" },
    },
    {
      id: "three-banks",
      title: "Three designs, measured",
      files: { "three-banks.auth": threeBanks },
      lesson:
        "How much a system can do, and how many people that takes, are separate measures. Each configuration here moves one of them.",
      view: { tab: "measures" },
    },
  ],
  "Several steps": [
    {
      id: "stale-approval",
      title: "A stale approval",
      files: { "stale-approval.auth": staleApproval },
      lesson:
        "Actions change variables, and `eventually` asks whether some run of them gets there. Here one developer gets a harmless change approved, and then pushes again.",
      edit: {
        label: "Dismiss approvals on each push",
        from: "dismiss_stale: bool = false",
        to: "dismiss_stale: bool = true",
      },
    },
    {
      id: "self-granted-role",
      title: "Granting yourself a role",
      files: { "self-granted-role.auth": selfGrantedRole },
      lesson: "Nobody may hold both roles at one time. A group that changes shows how one person holds them in turn.",
      edit: {
        label: "Forbid granting to oneself",
        from: "may_self_grant: bool = true",
        to: "may_self_grant: bool = false",
      },
    },
    {
      id: "key-rotation",
      title: "Rolling back a key",
      files: { "key-rotation.auth": keyRotation },
      lesson:
        "A `routine action` is one that honest people take anyway. Rotating the key is routine, but rolling it back takes an accomplice.",
      edit: { label: "Destroy the old key", from: "keeps_old_key: bool = true", to: "keeps_old_key: bool = false" },
    },
    {
      id: "release-pipeline",
      title: "A release pipeline",
      files: { "release-pipeline.auth": releasePipeline },
      lesson:
        "Each step checks the one before it. The builder waits for the scan to pass, and then builds something else.",
      edit: {
        label: "Sign the digest, not the tag",
        from: "pins_digest: bool = false",
        to: "pins_digest: bool = true",
      },
    },
  ],
  "From spreadsheets": [
    {
      id: "access-review",
      title: "An access review",
      files: {
        "review.auth": review,
        "users.csv": users,
        "user-roles.csv": userRoles,
        "role-permissions.csv": rolePermissions,
        "conflicts.csv": conflicts,
        "deputies.csv": deputies,
      },
      lesson:
        "Tables read people and grants from CSV files, and one assertion covers every person and rule. Drop your own exports on this page to check them.",
      edit: { label: "Take Dan's second job away", from: "dan,Approver\n", to: "", file: "user-roles.csv" },
    },
    {
      id: "key-custody",
      title: "Who holds the cards",
      files: { "people.auth": people, "cards.csv": cards, "officers.csv": officers },
      lesson: "A key takes three of five cards, and a table says who holds each. One officer has come to hold two.",
    },
  ],
  "Cost and chance": [
    {
      id: "multisig-threshold",
      title: "Choosing a threshold",
      files: { "multisig-threshold.auth": multisigThreshold },
      lesson:
        "With a `cost` and a `chance` for each principal, the same model gives the cheapest attack, and the odds of theft and of a lockout.",
      edit: { label: "Make keys easier to lose", from: "absence everyone = 0.03", to: "absence everyone = 0.15" },
      view: { tab: "risk" },
    },
    {
      id: "ageing-wallet",
      title: "A wallet that ages",
      files: { "ageing-wallet.auth": ageingWallet },
      lesson:
        "A `state` can be a number. The claims are decided for every age at once, and a failure says from which day.",
      edit: { label: "Make inheritance need the owner", from: "365 = any heir\n", to: "365 = any heir and owner\n" },
    },
  ],
  "Coding agents": [
    {
      id: "prompt-injection",
      title: "Prompt injection",
      files: { "prompt-injection.auth": promptInjection },
      lesson:
        "The standard library has the permission rules of real agents. A web page that steers the assistant has whatever the assistant has alone.",
    },
    {
      id: "agent-pipeline",
      title: "An agent's pull request",
      files: { "agent-pipeline.auth": agentPipeline },
      lesson: "An agent that can read its user's token can approve its own pull request.",
      edit: {
        label: "Take the token off the disk",
        from: "token_on_disk: bool = true",
        to: "token_on_disk: bool = false",
      },
    },
    {
      id: "team-outcomes",
      title: "A team's own questions",
      files: { "team-outcomes.auth": teamOutcomes },
      lesson: "Describe the operations that you care about, and the agent's module says who can do each.",
    },
    {
      id: "many-children",
      title: "Any number of subagents",
      files: { "many-children.auth": manyChildren },
      lesson:
        "A class written `child[1..]` can have any size. A claim that holds is proved for all sizes, and one that fails gives the smallest.",
      edit: {
        label: "Make every merge need the user",
        from: "{ user or 2 of child except author }",
        to: "{ user and 2 of child except author }",
      },
      view: { outcome: "merge" },
    },
  ],
};

export const EXAMPLES: readonly Example[] = Object.values(TOPICS).flat();

export function exampleWork({ id, files }: Example): Work {
  const entries = Object.entries(files).map(([name, text]) => [name, bytesOf(text)] as const);
  return { files: new Map(entries), model: entries[0][0], example: id, isEdited: false };
}

/** Drops the files that are still the example's, lest a made-up table stand in for one that the visitor forgot. */
export function withoutExample(work: Work): Work {
  const own = EXAMPLES.find(({ id }) => id === work.example)?.files ?? {};
  const kept = [...work.files].filter(([name, content]) => !(name in own) || own[name] !== textOf(content));
  return { ...work, files: new Map(kept), example: undefined };
}
