(** * Bandits

    Definitions only. The losses [l t i] of the arms are fixed in advance. On each trial the learner
    draws an arm, suffers its loss, and sees no other. *)

Require Import List.
Require Export Boundlab.Experts.Model.

(** ** The expected loss *)

(** The arm that was drawn on each trial so far, with its loss. The latest comes first. *)
Definition feedback := list (nat * R).

(** A bandit gives the probability of each arm, from what it has seen. *)
Definition bandit := feedback -> vector.

(** The expected loss on the [T] trials that follow [seen]: the mean, over the arm that is drawn
    next, of its loss and of the expected loss on the rest. *)
Fixpoint expected_after (A : bandit) (n T : nat) (l : nat -> vector) (seen : feedback) : R :=
  match T with
  | O => 0
  | S rest => dot n (A seen) (fun arm => let loss := l (length seen) arm in
                                         loss + expected_after A n rest l ((arm, loss) :: seen))
  end.

Definition expected_loss (A : bandit) (n T : nat) (l : nat -> vector) : R :=
  expected_after A n T l nil.

(** The loss of a comparator that pulls arm [e t] on trial [t]. *)
Definition path_record (l : nat -> vector) (T : nat) (e : nat -> nat) : R :=
  sum T (fun t => l t (e t)).

(** The vector that is [x] at [arm], and 0 elsewhere. *)
Definition at_arm (arm : nat) (x : R) : vector := fun i => if i =? arm then x else 0.

(** ** Exp3 on losses, and Exp3-IX

    The drawn arm's loss is estimated as [loss / (p + bias)], where [p] was its probability. *)

Definition softmin (n : nat) (eta : R) (totals : vector) : vector :=
  normalised n (fun i => exp (- eta * totals i)).

Fixpoint estimates (n : nat) (rate : nat -> R) (bias : R) (seen : feedback) : vector :=
  match seen with
  | nil => fun _ => 0
  | (arm, loss) :: before =>
      let totals := estimates n rate bias before in
      let p := softmin n (rate (length before)) totals in
      fun i => totals i + at_arm arm (loss / (p arm + bias)) i
  end.

Definition on_losses (n : nat) (rate : nat -> R) (bias : R) : bandit :=
  fun seen => softmin n (rate (length seen)) (estimates n rate bias seen).

Definition exp3 (n : nat) (eta : R) : bandit := on_losses n (fun _ => eta) 0.

Definition exp3_ix (n : nat) (eta : R) : bandit := on_losses n (fun _ => eta) (eta / 2).

Definition exp3_rate (n t : nat) : R := sqrt (ln (INR n) / (INR n * (INR t + 1))).

Definition anytime_exp3 (n : nat) : bandit := on_losses n (exp3_rate n) 0.

(** ** Exp3 on gains, and Exp3.S

    The drawn arm's gain is estimated as [(1 - loss) / p]. Exp3.S then adds to each weight a share
    of the old total. *)

Definition exploring (n : nat) (gamma : R) (w : vector) : vector :=
  blend gamma (normalised n w) (uniform n).

Fixpoint gain_weights (n : nat) (gamma alpha : R) (seen : feedback) : vector :=
  match seen with
  | nil => fun _ => 1
  | (arm, loss) :: before =>
      let w := gain_weights n gamma alpha before in
      let estimate := at_arm arm ((1 - loss) / exploring n gamma w arm) in
      fun i => w i * exp (gamma / INR n * estimate i) + exp 1 * alpha / INR n * sum n w
  end.

Definition exp3_s (n : nat) (gamma alpha : R) : bandit :=
  fun seen => exploring n gamma (gain_weights n gamma alpha seen).

Definition exp3_gains (n : nat) (gamma : R) : bandit := exp3_s n gamma 0.
