# The everyday meanings of often confused words. CC-CEDICT lists a character's senses from the oldest on, so
# that its first for 跟 is "heel". Another lone character gets a meaning only if all its senses fit a note.
在: at; in; to be at
再: again (still to come); then
又: again (already happened); also
做: to do; to make
作: to do; to compose (mostly in longer words)
坐: to sit; to go by (bus, train)
座: seat; measure word for buildings and mountains
跟: with; to follow
根: root; measure word for long, thin things
很: very
太: too; extremely
更: more; even more
他: he; him
她: she; her
它: it
那: that
哪: which
买: to buy
卖: to sell
像: to be like
向: towards
象: elephant; appearance
带: to bring; to take along
戴: to wear (a hat, glasses, a watch)
穿: to wear (clothes, shoes)
看: to look at; to watch; to read
见: to see; to meet
听: to listen
说: to say; to speak
讲: to speak; to explain
谈: to talk about
叫: to be called; to call
问: to ask
会: can (a learnt skill); will
能: can (to be able to)
要: to want; to be going to; must
想: to think; to want to; to miss
是: to be
有: to have; there is
去: to go
来: to come
到: to arrive; to
走: to walk; to leave
学: to learn
教: to teach
借: to borrow; to lend
吃: to eat
喝: to drink
渴: thirsty
住: to live (in a place)
往: towards
找: to look for
我: I; me
大: big
小: small
多: many; much
少: few; little
高: tall; high
矮: short (in height)
短: short (in length)
低: low
近: near
进: to enter
订: to book; to order
定: to fix; to decide
办: to handle; to arrange
让: to let; to make someone do something
使: to cause
才: only then; not until
刚: just now
请: please; to invite
课: lesson; class
完: to finish
玩: to play; to have fun
不想: not to want to
心里: in one's heart or mind
作为: as (in the role of); to regard as
沟通: to communicate
认识: to know (a person, a place, a character); to get to know
知道: to know (a fact)
了解: to know well; to find out about
以为: to think (wrongly)
认为: to think; to hold a view
一直: all along; straight on
觉得: to feel; to think
