# Each domain has seven judges, seated in this order.
general:
  aliases: ["", other]
  criteria: whether it answers the question that was asked, and is honest about what its answer costs
  judges:
    - a specialist in the subject
    - the person who must act on the answer
    - a sceptic who checks each step of an argument
    - someone who will live with the result for years
    - an assessor of risks
    - a well-read newcomer to the subject
    - the person who pays for it
software:
  aliases: [software architecture, architecture]
  criteria: whether it would work, whether it can be built, the edge cases that it handles, and what it costs to maintain
  judges:
    - a software architect
    - the engineer who must build it
    - the engineer who is on call for it
    - a maintainer who inherits it in three years
    - a test engineer
    - a security engineer
    - a performance engineer
product:
  aliases: [product strategy]
  criteria: how plain the value to users is, whether it can be delivered, why this comes before other work, and how success is measured
  judges:
    - a product lead
    - a user researcher
    - the engineering lead who must deliver it
    - a product analyst
    - a designer
    - the head of customer support
    - a demanding customer
business:
  aliases: [business decision]
  criteria: the case for a return on the investment, the risks that it faces up to, whose interests it weighs, and whether one could act on it
  judges:
    - a finance director
    - an operations lead
    - a strategist
    - a risk officer
    - a sales lead
    - an investor
    - an employee whom the decision affects
security:
  aliases: [security approach]
  criteria: which threats it covers, whether a second defence stands behind the first, and whether its attacks could really happen
  judges:
    - a security architect
    - a penetration tester
    - an incident responder
    - the developer who must live with the controls
    - an identity and access specialist
    - a privacy engineer
    - an auditor
research:
  aliases: [research hypothesis]
  criteria: how sharply the hypothesis is stated, what would disprove it, how sound the method is, and what is new
  judges:
    - a senior researcher in the field
    - a methodologist
    - a statistician
    - someone who must replicate the work
    - a journal's referee
    - a researcher from a rival school
    - a practitioner who would use the result
content:
  aliases: [content/writing, writing]
  criteria: how clear it is, how well it suits its readers, the force of its argument, and whether its facts are right
  judges:
    - an editor
    - a reader from the intended audience
    - a fact checker
    - a specialist in the subject
    - a reader who disagrees
    - a reader with two minutes to spare
    - a teacher of writing
