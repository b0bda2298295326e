(** * The learners that update on gradients

    Definitions only. On trial [t] the learner predicts the average of the advice [x t] under its
    weights. It then hands an experts algorithm the gradient of its loss, in place of the losses. *)

Require Export Boundlab.Experts.Model.

(** ** Convex losses *)

(** Under [Linear] the advice is the loss, and under [Portfolio] it is the price relative. *)
Inductive convex_loss := Scored (L : loss_function) | Linear | Portfolio.

Definition charge (C : convex_loss) (y p : R) : R :=
  match C with Scored L => value (loss_of L y p) | Linear => p | Portfolio => - ln p end.

(** The derivative of the loss in the prediction. A corner has the slope that Python gives it. *)
Definition slope (C : convex_loss) (y p : R) : R :=
  match C with
  | Scored (ZeroOne | Absolute) => if Rlt_dec y p then 1 else if Rlt_dec p y then -1 else 0
  | Scored Square => 2 * (p - y)
  | Scored Hellinger => (sqrt ((1 - y) / (1 - p)) - sqrt (y / p)) / 2
  | Scored (Entropic | Log) => (1 - y) / (1 - p) - y / p
  | Scored (Pinball tau) => if Rlt_dec y p then 1 - tau else - tau
  | Linear => 1
  | Portfolio => - / p
  end.

(** Where the loss and its slope are finite. *)
Definition sloped (C : convex_loss) (y p : R) : Prop :=
  match C with
  | Scored (Hellinger | Entropic | Log) => 0 <= y <= 1 /\ 0 < p < 1
  | Portfolio => 0 < p
  | _ => True
  end.

Definition sloped_game (C : convex_loss) (n T : nat) (x : nat -> vector) (y : nat -> R) : Prop :=
  forall t i, (t < T)%nat -> (i < n)%nat -> sloped C (y t) (x t i).

Definition advice_within (low high : R) (n T : nat) (x : nat -> vector) : Prop :=
  forall t i, (t < T)%nat -> (i < n)%nat -> low <= x t i <= high.

Definition outcomes_within (low high : R) (T : nat) (y : nat -> R) : Prop :=
  forall t, (t < T)%nat -> low <= y t <= high.

(** The loss of mixing the advice by [w t] on each trial [t]. *)
Definition mixture_loss C (n T : nat) (w x : nat -> vector) (y : nat -> R) : R :=
  sum T (fun t => charge C (y t) (dot n (w t) (x t))).

Definition gradient C (n : nat) (w x : vector) (y : R) : vector :=
  fun i => slope C y (dot n w x) * x i.

(** ** Comparators

    Each is a sequence of mixtures. A pool is a [path] through the numbers of its mixtures. *)

(** The mixture that follows expert [j] alone. *)
Definition only (j : nat) : vector := fun i => if i =? j then 1 else 0.

Definition mixtures (n count : nat) (u : nat -> vector) : Prop :=
  forall j, (j < count)%nat -> distribution n (u j).

(** The weight that moves from one mixture to another. *)
Definition moved (n : nat) (u u' : vector) : R := sum n (fun i => Rabs (u' i - u i)) / 2.

Definition total_moved (n T : nat) (u : nat -> vector) : R :=
  sum (T - 1) (fun t => moved n (u t) (u (S t))).

(** ** Feeding gradients to an algorithm *)

(** Given a vector of losses for each trial, an algorithm gives the weights of each trial. *)
Definition algorithm := (nat -> vector) -> nat -> vector.

(** The gradients of the first [t] trials. The later ones are still 0. *)
Fixpoint fed (A : algorithm) C (n : nat) (x : nat -> vector) (y : nat -> R) t : nat -> vector :=
  match t with
  | O => fun _ _ => 0
  | S s => let before := fed A C n x y s in
           fun q => if q =? s then gradient C n (A before s) (x s) (y s) else before q
  end.

Definition descent (A : algorithm) C n x y (t : nat) : vector := A (fed A C n x y t) t.

(** ** The algorithms *)

Definition exponentiated (n : nat) (prior : vector) (eta : R) : algorithm :=
  fun g t => normalised n (from_prior prior (hedge (fun _ => eta) g) t).

Definition tracking (A : learner) (n : nat) (eta : R) : algorithm :=
  fun g => weights A n eta (fun t i => Finite (g t i)).

(** The highest of the levels [(sum of v over S - 1) / |S|], over the sets [S] of experts. [size]
    experts are chosen so far, and [chosen] is their sum. The empty set stands for expert 0. *)
Fixpoint water_level (n : nat) (v : vector) (chosen : R) (size : nat) : R :=
  match n, size with
  | O, O => v O - 1
  | O, _ => (chosen - 1) / INR size
  | S i, _ => Rmax (water_level i v chosen size) (water_level i v (chosen + v i) (S size))
  end.

(** The Euclidean projection of [v] onto the simplex. *)
Definition nearest_mixture (n : nat) (v : vector) : vector :=
  fun i => Rmax (v i - water_level n v 0 0) 0.

Fixpoint projected (n : nat) (eta : R) (g : nat -> vector) (t : nat) : vector :=
  match t with
  | O => uniform n
  | S s => nearest_mixture n (fun i => projected n eta g s i - eta * g s i)
  end.
